package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headroom/headroom/internal/textfile"
)

// Duplicate names must be allowed, because before Hadoop 3.5 a map repeats its key "entry".
var tolerant = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (b *builder) readJSON(text io.Reader, bare string) (err error) {
	m := &mender{blocks: blocks(text, func(data []byte) int { return bytes.LastIndexByte(data, ',') + 1 })}
	d := jsontext.NewDecoder(m, tolerant...)
	m.decoder, b.line = d, func() int { return m.lineAt(d.InputOffset()) }
	for err == nil && d.PeekKind() != 0 {
		if bare != "" {
			err = b.member(d, bare)
		} else {
			err = b.answers(d)
		}
	}
	if err == nil {
		if _, err = d.ReadToken(); errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	} else if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("bad JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
		err = textfile.AtLine(m.lineAt(syntax.ByteOffset), err)
	}
	return cmp.Or(m.err, readFailure(m.blocks), err)
}

// answers reads one answer, or an array of answers.
func (b *builder) answers(d *jsontext.Decoder) error {
	switch token, err := d.ReadToken(); {
	case err != nil:
		return err
	case token.Kind() == '{':
		return b.members(d)
	case token.Kind() == '[':
		return eachItem(d, func() error { return b.answers(d) })
	}
	return errNoAnswer
}

// eachItem reads the rest of an array that has been opened.
func eachItem(d *jsontext.Decoder, read func() error) (err error) {
	for err == nil && d.PeekKind() != ']' {
		err = read()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// mender is a reader that turns Hadoop's JSON into valid JSON. For a share of an empty cluster Hadoop serves NaN or
// Infinity, which JSON lacks. The mender overwrites each with an empty list of the same length, which counts as
// absent.
type mender struct {
	blocks *bufio.Scanner // Each block ends in a comma, so a key and its number are never split.
	rest   []byte

	decoder *jsontext.Decoder // The mender feeds this decoder.
	given   int64             // It has given the decoder this many bytes.
	lines   int               // Those bytes hold this many line breaks.
	err     error
}

// lineAt returns the line of an offset in the text. The decoder must not have passed that offset.
func (m *mender) lineAt(offset int64) int {
	unread := m.decoder.UnreadBuffer()
	ahead := min(max(m.given-offset, 0), int64(len(unread)))
	return 1 + m.lines - bytes.Count(unread[len(unread)-int(ahead):], newline)
}

var newline = []byte("\n")

// endOfKey matches the end of a key and its colon. It cannot match inside a string, where the quote would be escaped.
var endOfKey = regexp.MustCompile(`\w"\s*:\s*$`)

func (m *mender) Read(into []byte) (int, error) {
	if m.given-m.decoder.InputOffset() > maxBlockBytes {
		m.err = errTooLong
		return 0, m.err
	}
	if len(m.rest) == 0 {
		if !m.blocks.Scan() {
			return 0, io.EOF
		}
		m.rest = m.blocks.Bytes()
		for _, word := range []string{"NaN", "Infinity", "INF"} {
			m.blank(word)
		}
	}
	n := copy(into, m.rest)
	m.rest = m.rest[n:]
	m.given += int64(n)
	m.lines += bytes.Count(into[:n], newline)
	return n, nil
}

func (m *mender) blank(word string) {
	for at := 0; ; at += len(word) {
		found := bytes.Index(m.rest[at:], []byte(word))
		if found < 0 {
			return
		}
		at += found
		before := bytes.TrimSuffix(m.rest[:at], []byte("-"))
		if endOfKey.Match(before[max(len(before)-8, 0):]) {
			copy(m.rest[len(before):], "["+strings.Repeat(" ", at+len(word)-len(before)-2)+"]")
		}
	}
}

// members reads the rest of an object into the element that is open.
func (b *builder) members(d *jsontext.Decoder) (err error) {
	for needsRoot := len(b.open) == 0; err == nil && d.PeekKind() != '}'; needsRoot = false {
		var key jsontext.Value
		if key, err = d.ReadValue(); err != nil {
			return err
		}
		switch name := b.wanted[string(key[1:len(key)-1])]; {
		case needsRoot && !slices.Contains(roots, string(key[1:len(key)-1])):
			return errNoAnswer
		case name == "":
			_, err = d.ReadValue()
		case name == resourceList:
			err = b.resourceList(d)
		default:
			err = b.member(d, name)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

func (b *builder) resourceList(d *jsontext.Decoder) error {
	list, err := d.ReadValue()
	if err != nil || isUsualList(list, bytes.Count(list, []byte(`"name"`))) {
		return err
	}
	return b.member(jsontext.NewDecoder(bytes.NewBuffer(list), tolerant...), resourceList)
}

func (b *builder) member(d *jsontext.Decoder, name string) error {
	if len(b.open) > maxNesting || d.StackDepth() > 2*maxNesting {
		return errTooDeep
	}
	token, err := d.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() == '[':
		return eachItem(d, func() error { return b.member(d, name) })
	case token.Kind() == '{':
		if err = b.begin(name); err == nil {
			err = b.members(d)
		}
	case len(b.open) == 0 && !isRecord(name): // This is an empty listing, which is an answer all the same.
		err = b.begin(name)
	case token.Kind() == 'n':
		return nil
	case len(b.open) <= 1 && isRecord(name):
		return fmt.Errorf("%.40s stands where the object of one %s should be", token, name)
	default:
		return b.add(name, token.String())
	}
	if err != nil {
		return err
	}
	return b.end()
}
