package datum

var uuidCodec codec
