package datum

var jsonCodec, jsonbCodec codec
