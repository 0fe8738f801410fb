package datum

var inetCodec, cidrCodec codec
