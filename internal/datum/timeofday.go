package datum

var timeCodec, timetzCodec codec
