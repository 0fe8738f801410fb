package sqltype

// Bool is 0 or 1.
var Bool = New(Base{OID: 16, Name: "bool", SQLName: "boolean", Kind: Int, Size: 1, Category: Boolean, Preferred: true}, 1000)

// The numbers.
var (
	Int2    = New(Base{OID: 21, Name: "int2", SQLName: "smallint", Kind: Int, Size: 2, Category: Number}, 1005)
	Int4    = New(Base{OID: 23, Name: "int4", SQLName: "integer", Kind: Int, Size: 4, Category: Number}, 1007)
	Int8    = New(Base{OID: 20, Name: "int8", SQLName: "bigint", Kind: Int, Size: 8, Category: Number}, 1016)
	Float4  = New(Base{OID: 700, Name: "float4", SQLName: "real", Kind: Float, Size: 4, Category: Number}, 1021)
	Float8  = New(Base{OID: 701, Name: "float8", SQLName: "double precision", Kind: Float, Size: 8, Category: Number, Preferred: true}, 1022)
	Numeric = New(Base{OID: 1700, Name: "numeric", Kind: Decimal, Size: -1, Category: Number, Storage: Main}, 1231)
)

// The strings. All but Bytea are UTF-8. Bpchar is character(n), and Citext can be named only where
// its extension has been created.
var (
	Text    = New(Base{OID: 25, Name: "text", Kind: Bytes, Size: -1, Category: String, Preferred: true, Storage: Extended, Bytewise: true}, 1009)
	Varchar = New(Base{OID: 1043, Name: "varchar", SQLName: "character varying", Kind: Bytes, Size: -1, Category: String, Storage: Extended, Bytewise: true}, 1015)
	Bpchar  = New(Base{OID: 1042, Name: "bpchar", SQLName: "character", Kind: Bytes, Size: -1, Category: String, Storage: Extended}, 1014)
	Citext  = New(Base{OID: 13100, Name: "citext", Kind: Bytes, Size: -1, Category: String, Storage: Extended}, 13101)
	Bytea   = New(Base{OID: 17, Name: "bytea", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended, Bytewise: true}, 1001)
)

// The dates and times. A date counts days, and a timestamp microseconds, from 2000-01-01 (UTC, with
// a time zone); the ends of their ranges are the infinities. A time counts microseconds from
// midnight. An interval is the 16 bytes of its binary wire form.
var (
	Date        = New(Base{OID: 1082, Name: "date", Kind: Int, Size: 4, Category: DateTime}, 1182)
	Timestamp   = New(Base{OID: 1114, Name: "timestamp", SQLName: "timestamp without time zone", Kind: Int, Size: 8, Category: DateTime}, 1115)
	Timestamptz = New(Base{OID: 1184, Name: "timestamptz", SQLName: "timestamp with time zone", Kind: Int, Size: 8, Category: DateTime, Preferred: true}, 1185)
	Time        = New(Base{OID: 1083, Name: "time", SQLName: "time without time zone", Kind: Int, Size: 8, Category: DateTime}, 1183)
	Timetz      = New(Base{OID: 1266, Name: "timetz", SQLName: "time with time zone", Kind: Bytes, Size: 12, Category: DateTime}, 1270)
	Interval    = New(Base{OID: 1186, Name: "interval", Kind: Bytes, Size: 16, Category: Timespan, Preferred: true}, 1187)
)

// Other types that are held as bytes. A UUID is its 16 bytes and JSON is its text.
var (
	UUID  = New(Base{OID: 2950, Name: "uuid", Kind: Bytes, Size: 16, Category: UserDefined, Bytewise: true}, 2951)
	JSON  = New(Base{OID: 114, Name: "json", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended}, 199)
	JSONB = New(Base{OID: 3802, Name: "jsonb", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended}, 3807)
	Inet  = New(Base{OID: 869, Name: "inet", Kind: Bytes, Size: -1, Category: Network, Preferred: true, Storage: Main}, 1041)
	Cidr  = New(Base{OID: 650, Name: "cidr", Kind: Bytes, Size: -1, Category: Network, Storage: Main}, 651)
)
