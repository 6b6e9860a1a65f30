package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Before Hadoop 3.5 a map repeats its key "entry".
var tolerant = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (b *builder) readJSON(text io.Reader) error {
	mended := &mender{blocks: blocks(text, func(data []byte) int { return bytes.LastIndexByte(data, ',') + 1 })}
	d := jsontext.NewDecoder(mended, tolerant...)
	err := b.members(d)
	if err == nil {
		if _, end := d.ReadToken(); !errors.Is(end, io.EOF) {
			err = errTrailing
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("has bad JSON at byte %d: %w", syntax.ByteOffset, syntax.Err)
	}
	return cmp.Or(readFailure(mended.blocks), err)
}

// mender overwrites the NaN and Infinity that Hadoop 3.5 serves for a share of an empty
// cluster, and that JSON lacks. Each becomes an empty list, which counts as absent.
type mender struct {
	blocks *bufio.Scanner // each ends in a comma, so a key and its number are in one
	rest   []byte
}

// Inside a string, the quote would be escaped.
var endOfKey = regexp.MustCompile(`\w"\s*:\s*$`)

func (m *mender) Read(into []byte) (int, error) {
	if len(m.rest) == 0 {
		if !m.blocks.Scan() {
			return 0, io.EOF
		}
		m.rest = m.blocks.Bytes()
		for _, word := range []string{"NaN", "-Infinity", "Infinity"} {
			m.blank(word)
		}
	}
	n := copy(into, m.rest)
	m.rest = m.rest[n:]
	return n, nil
}

func (m *mender) blank(word string) {
	for at := 0; ; at += len(word) {
		found := bytes.Index(m.rest[at:], []byte(word))
		if found < 0 {
			return
		}
		at += found
		if endOfKey.Match(m.rest[max(at-8, 0):at]) {
			copy(m.rest[at:], "["+strings.Repeat(" ", len(word)-2)+"]")
		}
	}
}

// members reads an object into the element that is open.
func (b *builder) members(d *jsontext.Decoder) error {
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		var key jsontext.Value
		if key, err = d.ReadValue(); err != nil {
			return err
		}
		switch name := fields[string(key[1:len(key)-1])]; name {
		case "":
			_, err = d.ReadValue()
		case resourceList:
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
	if err != nil || bytes.Count(list, []byte(`"name"`)) <= 2 {
		return err
	}
	return b.member(jsontext.NewDecoder(bytes.NewBuffer(list), tolerant...), resourceList)
}

func (b *builder) member(d *jsontext.Decoder, name string) error {
	if len(b.open) > maxNesting {
		return errTooDeep
	}
	if d.PeekKind() == '{' {
		b.begin(name)
		if err := b.members(d); err != nil {
			return err
		}
		b.end()
		return nil
	}
	token, err := d.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != '[':
		b.stack = append(b.stack, element{name: name, value: token.String()})
		return nil
	}
	for err == nil && d.PeekKind() != ']' {
		err = b.member(d, name)
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}
