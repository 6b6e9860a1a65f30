package trace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"

	"github.com/headroom/headroom/internal/textfile"
)

const maxLineBytes = 16 << 20

// eachLine visits the lines of a text, which are valid only during the visit.
func eachLine(text *bufio.Reader, visit func(line int, content []byte) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, text.Size()), maxLineBytes)
	lines.Split(scanLines)
	line := 1
	for ; lines.Scan(); line++ {
		if err := visit(line, lines.Bytes()); err != nil {
			return textfile.AtLine(line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return textfile.AtLine(line, fmt.Errorf("the line is longer than the limit of %d MiB", maxLineBytes>>20))
	}
	return textfile.AtLine(line, lines.Err())
}

// scanLines ends a line at LF, CRLF or a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
