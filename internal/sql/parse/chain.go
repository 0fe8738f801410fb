package parse

import "github.com/sqlc-dev/oliphant/ast"

// The grammar refuses one IS test right after another, as in "a IS NULL IS FALSE",
// unless some other postfix operator lies between them. The spacer is such an operator.
const (
	spacerName = "\x01"
	spacer     = ` COLLATE "` + spacerName + `" `
)

// IsSpacer reports whether a clause is not the user's, and stands for its argument.
func IsSpacer(c *ast.CollateClause) bool {
	return len(c.Collname) == 1 && c.Collname[0].GetString_().GetSval() == spacerName
}

// chainedTests finds the tests that need a spacer before them.
type chainedTests struct {
	// begun is set after IS or IS NOT, and ended after the word that completes it.
	begun, ended bool
	found        []token
}

func (c *chainedTests) see(t token) {
	if c.ended && startsTest(t) {
		c.found = append(c.found, t)
	}
	c.ended = c.begun && (t.isWord("null") || t.isWord("true") || t.isWord("false") || t.isWord("unknown"))
	c.begun = t.isWord("is") || c.begun && t.isWord("not")
}

func startsTest(t token) bool { return t.isWord("is") || t.isWord("isnull") || t.isWord("notnull") }
