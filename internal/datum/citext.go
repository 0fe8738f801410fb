package datum

var citextCodec codec
