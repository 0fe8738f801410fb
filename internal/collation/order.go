package collation

import (
	"bytes"
	"cmp"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/barge/barge/sqltype"
)

// Order is the order of one language. It is safe for concurrent use.
type Order struct{ collators sync.Pool }

type collator struct {
	*collate.Collator
	buffer collate.Buffer
}

// orders has the *Order of each language's collation that has been used.
var orders sync.Map

// OrderOf returns nil if strings under c order as their bytes do.
func OrderOf(c sqltype.Collation) *Order {
	if c &^= defaultFlag; c == root {
		c = locale{language: "und"}.number()
	}
	if c < firstLocale {
		return nil
	}
	// The style of a name has no bearing on the order.
	c &^= 1<<regionShift - 1
	o, ok := orders.Load(c)
	if !ok {
		o, _ = orders.LoadOrStore(c, newOrder(localeOf(c)))
	}
	return o.(*Order)
}

// tailorings has, for some languages and locales, the library's name for the order that
// ICU gives them.
var tailorings = map[string]string{"fr-CA": "fr-CA-u-kb-true", "nb": "nn", "no": "nn", "bs": "hr", "bs-Cyrl": "sr", "sr-Latn": "hr"}

func newOrder(l locale) *Order {
	tag, written := l.tag(), locale{language: l.language, script: l.script}
	if name := cmp.Or(tailorings[l.join("-")], tailorings[written.join("-")], tailorings[l.language]); name != "" {
		tag = language.Raw.Make(name)
	}
	return &Order{sync.Pool{New: func() any { return &collator{Collator: collate.New(tag)} }}}
}

// Compare returns a number with the sign of a - b, which is zero only for equal bytes.
func (o *Order) Compare(a, b []byte) int {
	tie := bytes.Compare(a, b)
	if tie == 0 {
		return 0
	}
	c := o.collators.Get().(*collator)
	sign := c.Compare(a, b)
	if o.release(c, len(a)+len(b)); sign == 0 {
		return tie
	}
	return sign
}

// release drops a collator whose buffers have grown with a large input.
func (o *Order) release(c *collator, input int) {
	const worthKeeping = 1 << 16
	if input < worthKeeping {
		o.collators.Put(c)
	}
}

// The weights of a letter that has no accent and is in lower case.
var (
	plainSecondary = []byte{0, 0x20}
	plainTertiary  = []byte{2}
)

// AppendKey appends a key that orders as Compare does and is no prefix of another:
//
//	[ letters ] 00 00 [ accents ] [ cases ] [ s ] 00
//
// The first three are the levels of the Unicode Collation Algorithm. s holds no NUL.
func (o *Order) AppendKey(dst, s []byte) []byte {
	c := o.collators.Get().(*collator)
	c.buffer.Reset()
	letters, rest := cutLevel(c.Key(&c.buffer, s))
	accents, cases := cutLevel(rest)
	dst = append(append(dst, letters...), 0, 0)
	dst = appendLevel(appendLevel(dst, accents, plainSecondary), cases, plainTertiary)
	o.release(c, len(s))
	return append(append(dst, s...), 0)
}

// cutLevel takes off weights up to a zero one. Each has two bytes, or three if its top bit is set.
func cutLevel(key []byte) (level, rest []byte) {
	at := 0
	for key[at] != 0 || key[at+1] != 0 {
		at += 2 + int(key[at]>>7)
	}
	return key[:at], key[at+2:]
}

// appendLevel only counts the plain weights, which most are. Each of the others, and a
// zero one at the end, follows a byte that tells how many plain ones came before it:
//
//	01 + n    before a weight that is less than plain
//	80        for each maxRun of them
//	ff - n    before a greater one
func appendLevel(dst, weights, plain []byte) []byte {
	const maxRun = 0x7f
	run := byte(0)
	for ; len(weights) > 0; weights = weights[len(plain):] {
		switch w := weights[:len(plain)]; bytes.Compare(w, plain) {
		case -1:
			dst, run = append(append(dst, 1+run), w...), 0
		case 1:
			dst, run = append(append(dst, 0xff-run), w...), 0
		default:
			if run++; run == maxRun {
				dst, run = append(dst, 0x80), 0
			}
		}
	}
	return append(append(dst, 1+run), make([]byte, len(plain))...)
}
