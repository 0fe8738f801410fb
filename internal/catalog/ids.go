package catalog

// Each object takes four ids, so that what is derived from it needs no entry of its
// own and leads back to it by arithmetic:
//
//	4n      the object
//	4n + 1  the type of arrays of it, or of its rows
//	4n + 2  the type of its rows
//	4n + 3  its comments
const (
	arrayOffset = 1 + iota
	rowTypeOffset
	commentsOffset
	// IDStep is the distance between the ids of objects.
	IDStep
)

// firstStepped is the least id that follows the scheme. Those below belong to the
// system, and never go away.
const firstStepped = PLpgSQLExtension

// Owner returns the object that an id belongs to: for an array type that of its
// elements, for a row type its relation, and otherwise the id itself.
func Owner(id OID) OID {
	if id < firstStepped || systemRelations.byID[id] != nil {
		return id
	}
	return id - id%IDStep
}
