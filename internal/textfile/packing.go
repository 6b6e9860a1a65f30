package textfile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const (
	// maxPackings is how many packings may be nested, one inside another.
	maxPackings = 3
	// checkedAhead is how many bytes past an error a compressed file is searched for damage.
	checkedAhead  = 64 << 20
	longestMarker = 300
)

// packing is a way to compress or archive files, known by a marker near their start.
type packing struct {
	name   string
	offset int
	marker string
	unpack func(io.Reader) (io.Reader, error) // unpack is nil if the packing is recognized but cannot be read.
}

var packings = []packing{
	{name: "gzip", marker: "\x1f\x8b", unpack: func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{name: "bzip2", marker: "BZh", unpack: func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{name: "xz", marker: "\xfd7zXZ\x00"},
	{name: "lzma", marker: "\x5d\x00\x00"},
	{name: "zstd", marker: "\x28\xb5\x2f\xfd"},
	{name: "lz4", marker: "\x04\x22\x4d\x18"},
	{name: "lzop", marker: "\x89LZO"},
	{name: "snappy", marker: "\xff\x06\x00\x00sNaPpY"},
	{name: "zlib", marker: "\x78\x9c"},
	{name: "compress", marker: "\x1f\x9d"},
	{name: "zip", marker: "PK\x03\x04"},
	{name: "7z", marker: "7z\xbc\xaf"},
	{name: "rar", marker: "Rar!\x1a"},
	{name: "tar", offset: 257, marker: "ustar\x00"},
	{name: "tar", offset: 257, marker: "ustar  \x00"},
}

func unpack(content io.Reader) (_ io.Reader, packed bool, _ error) {
	for range maxPackings + 1 {
		buffered := bufio.NewReaderSize(content, headBytes)
		start, err := buffered.Peek(longestMarker)
		if err != nil && !errors.Is(err, io.EOF) && len(start) == 0 {
			return nil, false, err
		}
		p := packingOf(start)
		switch {
		case p == nil:
			return buffered, packed, nil
		case p.unpack == nil:
			return nil, false, fmt.Errorf("it is packed with %s, and only gzip and bzip2 are read: unpack it first",
				p.name)
		}
		inner, err := p.unpack(buffered)
		if err != nil {
			return nil, false, p.damage(err)
		}
		content, packed = &unpacker{inner: inner, packing: p}, true
	}
	return nil, false, fmt.Errorf("it is compressed more than %d times over: unpack it first", maxPackings)
}

func packingOf(start []byte) *packing {
	for i, p := range packings {
		if len(start) > p.offset && bytes.HasPrefix(start[p.offset:], []byte(p.marker)) {
			return &packings[i]
		}
	}
	return nil
}

// damage returns the error for a damaged file. It does not wrap its cause, because a parser would take a wrapped
// EOF for the end of the text.
func (p *packing) damage(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the %s data is truncated", p.name)
	}
	return fmt.Errorf("the %s data is damaged (%s)", p.name, cause.Error())
}

// unpacker names the packing in its first error, which it then repeats.
type unpacker struct {
	inner   io.Reader
	packing *packing
	err     error
}

func (u *unpacker) Read(buffer []byte) (n int, _ error) {
	if u.err == nil {
		n, u.err = u.inner.Read(buffer)
		if u.err != nil && !errors.Is(u.err, io.EOF) {
			u.err = u.packing.damage(u.err)
		}
	}
	return n, u.err
}

// blameDamage reads on after a parser's error, and returns the damage instead if the compressed file turns out to
// have any. A damaged file can yield wrong text long before its checksum fails.
func blameDamage(rest io.Reader, err error) error {
	_, damage := io.Copy(io.Discard, io.LimitReader(rest, checkedAhead))
	if damage == nil {
		return err
	}
	if located, ok := errors.AsType[*lineError](err); ok {
		return AtLine(located.line, damage)
	}
	return damage
}
