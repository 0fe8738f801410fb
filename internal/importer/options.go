package importer

// Options are the flags of barge import. The zero value of each leaves it to be detected.
type Options struct {
	// Encoding is the name of the encoding of text files.
	Encoding string
	// RejectTable receives the rows that cannot be loaded.
	RejectTable string
}
