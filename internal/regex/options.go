package regex

import (
	"github.com/barge/barge/pgerr"
)

// options are the flags of a function, or those embedded in a pattern.
type options struct {
	fold, expanded, literal bool
	// lineDot keeps . and [^...] from matching a newline; lineAnchors lets ^ and
	// $ match next to one.
	lineDot, lineAnchors bool
}

// set applies one flag. Known is false if it is not one.
func (o *options) set(letter rune) (known bool, err error) {
	switch letter {
	case 'i', 'c':
		o.fold = letter == 'i'
	case 'x', 't':
		o.expanded = letter == 'x'
	case 'q':
		o.literal = true
	case 'm', 'n', 'p', 'w', 's':
		o.lineDot, o.lineAnchors = letter != 'w' && letter != 's', letter != 'p' && letter != 's'
	case 'b', 'e':
		return true, pgerr.Unsupported(`regular expression option "%c"`, letter)
	default:
		return false, nil
	}
	return true, nil
}
