package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

const maxObjectBytes = 256 << 20

// splitter finds where each object of a JSON file ends. A json.Decoder would,
// but it refuses the comments that the example in SLS's manual has.
type splitter struct {
	text   *bufio.Reader
	line   int
	arrays int    // This many arrays are open around the objects.
	source []byte // This is the text of the last object, whose storage is used again.

	inside   enclosure
	previous byte // This is the last byte, or 0 if that cannot pair with the next.
}

// enclosure is a part of the text in which braces do not count.
type enclosure uint8

const (
	plainText enclosure = iota
	quotedText
	lineComment
	blockComment
)

// next returns an object and its first line, or nil at the end. The object is valid until the next call.
func (s *splitter) next() (source []byte, first int, err error) {
	source = s.source[:0]
	depth := 0
	for len(source) <= maxObjectBytes {
		if depth > 0 {
			source = s.passPlainBytes(source)
		}
		c, err := s.readByte()
		if err != nil {
			return nil, 0, s.explainEnd(err, depth, first)
		}
		if depth > 0 {
			source = append(source, c)
		}
		if s.enclosed(c) {
			continue
		}
		switch {
		case c == '{':
			depth++
			if depth == 1 {
				source, first = append(source, c), s.line
			}
		case depth == 0 && !strings.ContainsRune("[],/ \t\r\n", rune(c)):
			return nil, 0, fmt.Errorf("bad JSON: %q stands where an object should begin", []byte{c})
		case depth == 0 && c == '[':
			s.arrays++
		case depth == 0 && c == ']':
			s.arrays--
		case c == '"':
			s.inside = quotedText
		case c == '}':
			depth--
			if depth == 0 {
				s.source = source
				return source, first, nil
			}
		}
	}
	return nil, 0, fmt.Errorf("the object that begins on line %d is larger than the limit of %d MiB",
		first, maxObjectBytes>>20)
}

// significant are the bytes that may begin or end an object, a string, a comment or a line.
var significant = [256]bool{'{': true, '}': true, '"': true, '\\': true, '/': true, '*': true, '\r': true, '\n': true}

// passPlainBytes appends the buffered bytes up to the next significant one. That saves looking at most bytes one by
// one.
func (s *splitter) passPlainBytes(source []byte) []byte {
	buffered, _ := s.text.Peek(s.text.Buffered())
	n := 0
	for n < len(buffered) && !significant[buffered[n]] {
		n++
	}
	if n > 0 {
		s.previous = 0
		_, _ = s.text.Discard(n) // They are buffered, so this cannot fail.
	}
	return append(source, buffered[:n]...)
}

// readByte returns the next byte. It counts lines, and turns a lone CR into LF.
func (s *splitter) readByte() (byte, error) {
	c, err := s.text.ReadByte()
	if c == '\r' {
		if ahead, _ := s.text.Peek(1); string(ahead) != "\n" {
			c = '\n'
		}
	}
	if c == '\n' {
		s.line++
	}
	return c, err
}

// enclosed reports whether a byte is in a string or a comment, or ends one, or begins a comment.
func (s *splitter) enclosed(c byte) bool {
	previous := s.previous
	s.previous = 0
	switch {
	case s.inside == quotedText && previous == '\\': // An escaped byte ends nothing, and escapes nothing.
	case s.inside == quotedText && c == '"',
		s.inside == lineComment && c == '\n',
		s.inside == blockComment && previous == '*' && c == '/':
		s.inside = plainText
	case s.inside == plainText && previous == '/' && c == '/':
		s.inside = lineComment
	case s.inside == plainText && previous == '/' && c == '*':
		s.inside = blockComment
	default:
		s.previous = c
		return s.inside != plainText
	}
	return true
}

// explainEnd turns the error that ended the text into one for the user. It returns nil if the text ends where it may.
func (s *splitter) explainEnd(err error, depth, first int) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case depth > 0:
		return fmt.Errorf("the file ends inside the object that begins on line %d", first)
	case s.arrays > 0:
		return errors.New("the file ends inside an array")
	case s.inside == blockComment:
		return errors.New("the file ends inside a comment")
	}
	return nil
}
