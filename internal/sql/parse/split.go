package parse

// Split cuts a script after its first semicolon outside quotes, comments,
// parentheses and BEGIN ATOMIC bodies. The statement keeps its semicolon. If
// there is none, the statement is the whole script and is not complete.
func Split(script string) (statement, rest string, complete bool) {
	for s := (Splitter{}); ; s.resume++ {
		at, found := s.Next(script)
		if !found {
			return script, "", false
		}
		if script[at] == ';' {
			return script[:at+1], script[at+1:], true
		}
	}
}

// Splitter finds the end of one statement whose text arrives some whole lines at
// a time, without reading it all again for each.
type Splitter struct {
	// resume is where the token after previous is looked for.
	resume         int
	previous       token
	parens, bodies int
	// unclosed is the first byte of a quote or comment that the text ends in.
	unclosed byte
}

// Next returns the offset of the semicolon that [Split] cuts at, or of an earlier
// backslash outside quotes and comments, which begins a client's command. The
// next call may be given more text, or other text from that backslash on.
func (s *Splitter) Next(text string) (at int, found bool) {
	s.unclosed = 0
	l := lexer{src: text, pos: s.resume}
	for t := l.next(); t.kind != endOfInput; t = l.next() {
		switch {
		case l.pos == len(text) && text[l.pos-1] == '\n':
			// Only a token that is still open takes in the last newline.
			s.unclosed = t.text[0]
			return 0, false
		case t.kind == comment:
			continue
		case t.is('\\'):
			s.resume = t.start
			return t.start, true
		case t.is(';') && s.parens == 0 && s.bodies == 0:
			return t.start, true
		case t.is('('):
			s.parens++
		case t.is(')'):
			s.parens = max(s.parens-1, 0)
		case opensBody(s.previous, t):
			s.bodies++
		case s.bodies > 0 && closesBody(s.previous, t):
			s.bodies--
		}
		s.previous, s.resume = t, l.pos
		if t.kind == literal {
			// A string may go on in a later line, by the rules of its first piece.
			s.resume = t.start
		}
	}
	return 0, false
}

// Open says what the text of the last [Splitter.Next] left open, by the character
// that psql's prompt has for it: one of ' " $ * ( or else - for a statement that
// has begun, and = for none.
func (s *Splitter) Open() byte {
	switch {
	case s.unclosed == '/':
		return '*'
	case isLetter(s.unclosed):
		return '\''
	case s.unclosed != 0:
		return s.unclosed
	case s.parens > 0:
		return '('
	case s.previous.kind != endOfInput:
		return '-'
	}
	return '='
}
