package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// direction returns the place of the FROM or TO of a COPY, if something follows it.
func direction(tokens []parse.Token) (at int, ok bool) {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.Is("("):
			depth++
		case t.Is(")"):
			depth--
		case depth == 0 && t.Is("from", "to"):
			return i, tokens[0].Is("copy") && i+1 < len(tokens)
		}
	}
	return 0, false
}

func readsStandardInput(sql string) bool {
	tokens := parse.Tokens(sql)
	at, ok := direction(tokens)
	return ok && tokens[at].Is("from") && tokens[at+1].Is("stdin")
}

// copyFile runs \copy as a COPY whose data goes through the connection.
func (s *shell) copyFile(ctx context.Context, c *call) error {
	sql := "COPY" + c.text
	tokens := parse.Tokens(sql)
	at, ok := direction(tokens)
	if !ok {
		return errors.New(`usage: \copy TABLE [(COLUMNS)] FROM FILE [OPTIONS], or \copy {TABLE | (QUERY)} TO FILE [OPTIONS]`)
	}
	_, start := tokens[at].Span()
	target := strings.TrimLeft(sql[start:], spaces)
	path, options := cutPath(target)
	keyword := ""
	if strings.HasPrefix(target, path) {
		keyword = strings.ToLower(path)
	}
	switch {
	case keyword == "program":
		return pgerr.Unsupported(`\copy with a program`)
	case path == "":
		return errors.New(`\copy: the name of the file is empty or lacks its closing quote`)
	case tokens[at].Is("to"):
		r := request{sql: sql[:start] + " STDOUT" + options}
		if keyword != "stdout" {
			r.copyOut = s.newDestination(ctx, tokens[1:at], expandHome(path), options)
		}
		return s.execute(ctx, r)
	}
	r := request{sql: sql[:start] + " STDIN" + options}
	switch {
	case keyword == "stdin", keyword == "pstdin" && (s.editor != nil || s.script.name == standardInputName):
		return s.runStatement(ctx, r)
	case keyword == "pstdin":
		r.copyIn = copyAll(s.Stdin)
	default:
		f, err := os.Open(expandHome(path))
		if err != nil {
			return err
		}
		defer f.Close()
		var size int64
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
		r.copyIn = func(w io.Writer, binary bool) error {
			if _, typed := terminal(f); typed {
				return copyAll(f)(w, binary)
			}
			return copyAll(s.startProgress(filepath.Base(path), size).Reader(f))(w, binary)
		}
	}
	return s.execute(ctx, r)
}

// cutPath reads a word, or a string in which a backslash is itself.
func cutPath(text string) (path, rest string) {
	if text[0] != '\'' && text[0] != '"' {
		end := strings.IndexAny(text+" ", spaces+";")
		return text[:end], text[end:]
	}
	quote, written := text[:1], parse.Tokens(text)[0].Text()
	if strings.Count(written, quote)%2 != 0 {
		return "", ""
	}
	return strings.ReplaceAll(written[1:len(written)-1], quote+quote, quote), text[len(written):]
}

type copySource func(w io.Writer, binary bool) error

func copyAll(r io.Reader) copySource {
	return func(w io.Writer, _ bool) error {
		_, err := io.Copy(w, r)
		return err
	}
}
