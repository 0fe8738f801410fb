// Package parquet adds FORMAT parquet to COPY, in both directions, for a program that
// embeds Barge. It is imported for that effect alone:
//
//	import _ "github.com/barge/barge/parquet"
package parquet

import (
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/parquet"
)

func init() { format.RegisterParquet(parquet.Codec{}) }
