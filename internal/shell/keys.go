package shell

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// A terminal that is asked to puts these around pasted text.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// keyFilter stands between the terminal and the line editor, so that a pasted tab
// stays a tab and does not complete a word. It passes on one line for each prompt,
// and otherwise leaves the terminal unread. A nil filter does nothing.
type keyFilter struct {
	in  *bufio.Reader
	out io.WriteCloser
	// passed is closed once the line has been, and is nil between lines.
	passed   chan struct{}
	pasting  bool
	previous byte
}

func (k *keyFilter) markPastes(on bool) {
	switch {
	case k == nil:
	case on:
		fmt.Print("\x1b[?2004h")
	default:
		fmt.Print("\x1b[?2004l")
	}
}

func (k *keyFilter) passLine() {
	if k == nil || k.passed != nil {
		return
	}
	k.passed = make(chan struct{})
	go func(passed chan struct{}) {
		defer close(passed)
		if k.pass() != nil {
			_ = k.out.Close()
		}
	}(k.passed)
}

// lineTaken is called when a prompt ends. After Ctrl-D the line is not whole, and
// is still being passed to the next prompt.
func (k *keyFilter) lineTaken(whole bool) {
	if k != nil && whole {
		<-k.passed
		k.passed = nil
	}
}

func (k *keyFilter) pass() error {
	const ctrlC = 3
	for held := ""; ; {
		c, err := k.in.ReadByte()
		if err != nil {
			return err
		}
		held += string([]byte{c})
		afterReturn := k.previous == '\r'
		switch k.previous = c; {
		case held == pasteStart, held == pasteEnd:
			k.pasting, held = held == pasteStart, ""
			continue
		case strings.HasPrefix(pasteStart, held), strings.HasPrefix(pasteEnd, held):
			continue
		case k.pasting && held == "\n" && afterReturn:
			held = ""
			continue
		case k.pasting && held == "\t":
			held = tabPicture
		}
		if _, err := io.WriteString(k.out, held); err != nil || c == '\r' || c == '\n' || c == ctrlC {
			return err
		}
		held = ""
	}
}

// discard drops the keys that have been read ahead.
func (k *keyFilter) discard() {
	if k != nil && k.passed == nil {
		_, _ = k.in.Discard(k.in.Buffered())
		k.pasting = false
	}
}
