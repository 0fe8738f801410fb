package datum

import "github.com/barge/barge/sqltype"

// derivedCodec returns the codec of an array, a row or an enum.
func derivedCodec(sqltype.Type) codec { return codec{} }
