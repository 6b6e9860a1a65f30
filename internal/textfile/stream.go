package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

const headBytes = 64 << 10

// With opens a file, which may be compressed with gzip or bzip2, and passes its text to read. If read returns an
// error, With puts the path before it.
func With(path string, read func(*bufio.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, packed, err := unpack(file)
	if err == nil {
		err = read(Stream(content))
	}
	if err != nil && packed {
		err = blameDamage(content, err)
	}
	return In(path, err)
}

// Stream is [Decode] with a buffer, which holds the [Head].
func Stream(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(filler{Decode(r)}, headBytes) }

// filler is a reader that fills the whole buffer at each read. A scanner searches an unfinished line again after
// every read, so short reads would make the cost of a long line quadratic.
type filler struct{ text io.Reader }

func (f filler) Read(buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		var n int
		n, err = f.text.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// Head returns the first 64 KiB of a text, trimmed, without consuming them. It ignores any error, because the next
// reader meets that error again and can say on which line it is.
func Head(text *bufio.Reader) []byte {
	head, _ := text.Peek(text.Size())
	return bytes.TrimSpace(head)
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.cause) }

// AtLine adds a line number to an error, unless the error is nil or already has one.
func AtLine(line int, err error) error {
	if _, located := errors.AsType[*lineError](err); located || err == nil {
		return err
	}
	return &lineError{line, err}
}

// In puts a text's name before an error that is not nil, with its line if it has one.
func In(source string, err error) error {
	if located, ok := errors.AsType[*lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", source, located.line, located.cause)
	} else if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}
