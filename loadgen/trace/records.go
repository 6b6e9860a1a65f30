package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/headroom/headroom/internal/textfile"
)

// jsonStream decodes one record at a time, so that a document may be larger than memory.
type jsonStream[T any] struct {
	source  *lineCounter
	decoder *json.Decoder
	visit   func(line int, record *T) error
	depth   int // 1 inside an array
}

// eachRecord visits JSON objects, which follow one another or stand in arrays.
func eachRecord[T any](text io.Reader, visit func(line int, record *T) error) error {
	source := &lineCounter{text: text}
	s := &jsonStream[T]{source: source, decoder: json.NewDecoder(source), visit: visit}
	err := s.records()
	if errors.Is(err, io.EOF) && s.depth == 0 {
		return nil
	}
	return textfile.AtLine(s.line(), explainJSON(err))
}

// records reads up to the end of the text, or of the array that it is in.
func (s *jsonStream[T]) records() (err error) {
	for err == nil && s.decoder.More() {
		if s.depth > 0 || !bytes.HasPrefix(s.ahead(), []byte("[")) {
			err = s.record()
		} else if _, err = s.decoder.Token(); err == nil {
			s.depth++
			if err = s.records(); err == nil {
				s.depth--
			}
		}
	}
	if err == nil {
		_, err = s.decoder.Token()
	}
	return err
}

func (s *jsonStream[T]) record() error {
	line := s.line()
	s.source.inRecord = 0
	var record T
	if err := s.decoder.Decode(&record); err != nil {
		return textfile.AtLine(line, fmt.Errorf("%w, in the object that begins on this line", explainJSON(err)))
	}
	return textfile.AtLine(line, s.visit(line, &record))
}

// ahead returns what the decoder has buffered, from the start of its next value.
func (s *jsonStream[T]) ahead() []byte {
	buffered, _ := io.ReadAll(s.decoder.Buffered())
	return bytes.TrimLeft(buffered, ",: \t\r\n")
}

// line returns the line on which the next value begins.
func (s *jsonStream[T]) line() int { return 1 + s.source.lines - bytes.Count(s.ahead(), []byte("\n")) }

// explainJSON puts the decoder's errors in a user's terms.
func explainJSON(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file ends before its JSON does")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("bad JSON: %s", syntax.Error())
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return fmt.Errorf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	} else if ok {
		return fmt.Errorf("a JSON %s stands where an object should be", mismatch.Value)
	}
	return err
}

// lineCounter counts the lines that a decoder has been given, and bounds what it holds at once.
type lineCounter struct {
	text     io.Reader
	lines    int
	inRecord int // bytes
}

// Read gives little at a time, because each record's line is found by looking at all that is buffered.
func (c *lineCounter) Read(buffer []byte) (int, error) {
	if c.inRecord > maxObjectBytes {
		return 0, fmt.Errorf("there is more than the limit of %d MiB", maxObjectBytes>>20)
	}
	n, err := c.text.Read(buffer[:min(len(buffer), 1024)])
	c.lines += bytes.Count(buffer[:n], []byte("\n"))
	c.inRecord += n
	return n, err
}
