package shell

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/peterh/liner"
)

var errLineCleared = errors.New("cancelled by the user")

// The line editor can hold neither a newline nor a tab, so it is given pictures
// of them. The invisible selector tells these from pictures that the user means.
const (
	newlinePicture = "↵\uFE00"
	tabPicture     = "⇥\uFE00"
)

var (
	toPictures   = strings.NewReplacer("\n", newlinePicture, "\t", tabPicture)
	fromPictures = strings.NewReplacer(newlinePicture, "\n", tabPicture, "\t")
)

// completer returns what may replace the last n bytes of before.
type completer func(before, after string) (n int, candidates []string)

// editor reads lines from the process's terminal.
type editor struct {
	state *liner.State
	// The terminal is in its usual mode only while another program has it.
	usual, editing liner.ModeApplier
	// keys is nil where the line editor does not read escape sequences.
	keys     *keyFilter
	complete completer
	// earlier has the lines of the statement before the one being edited.
	earlier string
	inData  bool

	history history
	// entry gathers lines until they make whole statements.
	entry []string
}

func newEditor(complete completer) (e *editor, err error) {
	e = &editor{complete: complete}
	if e.usual, err = liner.TerminalMode(); err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" && hasEscapes() {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		// The line editor takes its keys from whatever os.Stdin is when it is made.
		stdin := os.Stdin
		defer func() { os.Stdin = stdin }()
		os.Stdin, e.keys = r, &keyFilter{in: bufio.NewReader(stdin), out: w}
	}
	e.state = liner.NewLiner()
	if e.editing, err = liner.TerminalMode(); err != nil {
		return nil, errors.Join(err, e.state.Close())
	}
	e.state.SetCtrlCAborts(true)
	e.state.SetMultiLineMode(true)
	e.state.SetTabCompletionStyle(liner.TabPrints)
	e.state.SetWordCompleter(e.completeWord)
	return e, nil
}

func (e *editor) close() {
	e.keys.markPastes(false)
	_ = e.state.Close()
}

func (e *editor) prompt(prompt, earlier string) (string, error) {
	e.earlier, e.inData = earlier, false
	return e.read(prompt)
}

// promptData reads a line of COPY data, in which Tab is itself.
func (e *editor) promptData() (string, error) {
	if !e.inData {
		fmt.Println(`Enter the rows, and then \. on a line of its own, or Ctrl-D.`)
	}
	e.inData = true
	return e.read(">> ")
}

func (e *editor) read(prompt string) (string, error) {
	// Job control and other programs may have changed the terminal.
	if err := e.editing.ApplyMode(); err != nil {
		return "", err
	}
	e.keys.markPastes(true)
	e.keys.passLine()
	line, err := e.state.Prompt(prompt)
	e.keys.lineTaken(!errors.Is(err, io.EOF))
	if errors.Is(err, liner.ErrPromptAborted) || errors.Is(err, liner.ErrInternal) {
		// The second comes of an escape sequence that Enter cut short.
		return "", errLineCleared
	}
	return fromPictures.Replace(line), err
}

func (e *editor) discardInput() { e.keys.discard() }

func (e *editor) completeWord(line string, pos int) (head string, candidates []string, tail string) {
	head, tail = string([]rune(line)[:pos]), string([]rune(line)[pos:])
	if e.inData {
		return head, []string{tabPicture}, tail
	}
	before := fromPictures.Replace(head)
	if e.earlier != "" && strings.TrimSpace(before) == "" {
		return head, []string{"    "}, tail
	}
	n, candidates := e.complete(e.earlier+before, fromPictures.Replace(tail))
	if n > len(before) {
		return head, nil, tail
	}
	// With more, the line editor asks a question that swallows Enter. The first and
	// the last still give the prefix that all share.
	if most := 100; len(candidates) > most {
		candidates = append(candidates[:most-1], candidates[len(candidates)-1])
	}
	return toPictures.Replace(before[:len(before)-n]), candidates, tail
}

func (e *editor) loadHistory(warnings io.Writer) {
	entries, err := e.history.open()
	if err != nil {
		Report(warnings, fmt.Errorf("the history is not kept: %w", err))
	}
	for _, entry := range entries {
		e.remember(entry)
	}
}

func (e *editor) remember(entry string) {
	if harmless(entry) == entry {
		e.state.AppendHistory(toPictures.Replace(entry))
	}
}

func (e *editor) addToEntry(line string) { e.entry = append(e.entry, line) }

func (e *editor) endEntry() {
	entry := strings.Trim(strings.Join(e.entry, "\n"), spaces)
	if e.entry = nil; entry != "" {
		e.remember(entry)
		e.history.add(entry)
	}
}

// runExternal lets the user change a text in their own editor.
func (e *editor) runExternal(text string) (string, error) {
	f, err := os.CreateTemp("", "barge-*.sql")
	if err != nil {
		return "", err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return "", err
	}
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	cmd := exec.Command("sh", "-c", cmp.Or(program, "vi")+` "$1"`, "sh", f.Name())
	if runtime.GOOS == "windows" {
		cmd = exec.Command(cmp.Or(program, "notepad"), f.Name())
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	e.keys.markPastes(false)
	if err := errors.Join(e.usual.ApplyMode(), cmd.Run(), e.editing.ApplyMode()); err != nil {
		return "", fmt.Errorf("the editor failed: %w", err)
	}
	changed, err := os.ReadFile(f.Name())
	return string(changed), err
}
