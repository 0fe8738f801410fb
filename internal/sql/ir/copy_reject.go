package ir

import "github.com/barge/barge/sqltype"

// RejectColumns are the columns of a reject table that COPY creates.
var RejectColumns = []Column{
	{Name: "file", Type: sqltype.Text},
	{Name: "line", Type: sqltype.Int8},
	{Name: "raw", Type: sqltype.Text},
	{Name: "reason", Type: sqltype.Text},
	{Name: "column_name", Type: sqltype.Text},
	{Name: "sqlstate", Type: sqltype.Text},
	{Name: "table_name", Type: sqltype.Text},
}
