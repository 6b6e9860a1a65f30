package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/jsonc"

	"github.com/headroom/headroom/capacity"
)

const maxObjectBytes = 256 << 20

// eachObject visits the JSON objects of a stream, each with the line on which
// it begins. They may hold comments, and stand in an array or not.
func eachObject(text *bufio.Reader, visit func(line int, o *object) error) error {
	s := splitter{text: text, line: 1}
	for {
		source, line, err := s.next()
		if err != nil {
			return atLine(s.line, err)
		} else if source == nil {
			return nil
		}
		o := object{err: new(error)}
		if err := json.Unmarshal(jsonc.ToJSON(source), &o.fields); err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				line += bytes.Count(source[:min(max(syntax.Offset-1, 0), int64(len(source)))], []byte("\n"))
			}
			return atLine(line, fmt.Errorf("bad JSON: %w", err))
		}
		if err := visit(line, &o); err != nil {
			if s.line > line {
				err = fmt.Errorf("%w (in the object on lines %d to %d)", err, line, s.line)
			}
			return atLine(line, err)
		}
	}
}

// splitter finds where each object ends. A json.Decoder would, but it refuses
// the comments that the example in Hadoop's manual has.
type splitter struct {
	text *bufio.Reader
	line int
}

// next returns an object and its first line, or nil at the end.
func (s *splitter) next() (source []byte, first int, err error) {
	var within, last byte // within is '"', '/' or '*' for a string or a comment
	for depth := 0; len(source) <= maxObjectBytes; {
		c, err := s.text.ReadByte()
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return nil, 0, err
		case depth > 0:
			return nil, 0, fmt.Errorf("the file ends inside the object that begins on line %d", first)
		case within == '*':
			return nil, 0, errors.New("the file ends inside a comment")
		default:
			return nil, 0, nil
		}
		if c == '\r' && !s.startsWith('\n') {
			c = '\n'
		}
		if c == '\n' {
			s.line++
		}
		if depth > 0 {
			source = append(source, c)
		}
		switch {
		case within == '"' && last == '\\':
			c = 0 // an escaped character ends nothing, and escapes nothing
		case within == '"' && c == '"', within == '/' && c == '\n', within == '*' && last == '*' && c == '/':
			within, c = 0, 0
		case within != 0:
		case last == '/' && (c == '/' || c == '*'):
			within, c = c, 0
		case c == '{':
			if depth++; depth == 1 {
				source, first = []byte{c}, s.line
			}
		case depth == 0 && !strings.ContainsRune("[],/ \t\r\n", rune(c)):
			return nil, 0, fmt.Errorf("bad JSON: %q stands where an object should begin", []byte{c})
		case c == '"':
			within = c
		case c == '}':
			if depth--; depth == 0 {
				return source, first, nil
			}
		}
		last = c
	}
	return nil, 0, fmt.Errorf("the object that begins on line %d is larger than the limit of %d MiB", first, maxObjectBytes>>20)
}

func (s *splitter) startsWith(c byte) bool {
	ahead, _ := s.text.Peek(1)
	return len(ahead) == 1 && ahead[0] == c
}

// object is a JSON object whose getters keep the first error, which it shares
// with the objects inside it.
type object struct {
	fields map[string]json.RawMessage
	err    *error
}

func (o *object) fail(err error) {
	if *o.err == nil {
		*o.err = err
	}
}

func (o *object) has(key string) bool {
	return o.fields[key] != nil && string(o.fields[key]) != "null"
}

// text takes numbers too, as SLS does.
func (o *object) text(key, otherwise string) string {
	if !o.has(key) {
		return otherwise
	}
	var text string
	if json.Unmarshal(o.fields[key], &text) != nil {
		if text = string(o.fields[key]); text[0] == '{' || text[0] == '[' {
			o.fail(fmt.Errorf("%s must be a string or a number, not an object or an array", key))
		}
	}
	return strings.TrimSpace(text)
}

func (o *object) integer(key string, otherwise, low, high int64) int64 {
	if !o.has(key) {
		return otherwise
	}
	n, err := strconv.ParseFloat(o.text(key, ""), 64)
	if err != nil || n != math.Trunc(n) || n < float64(low) || n > float64(high) {
		o.fail(fmt.Errorf("%s is %.40q, and must be a whole number from %d to %d", key, o.text(key, ""), low, high))
		return otherwise
	}
	return int64(n)
}

// count is at least 1, as in SLS.
func (o *object) count(key string) int {
	return int(max(1, o.integer(key, 1, math.MinInt32, math.MaxInt32)))
}

func (o *object) millis(key string, low time.Duration) time.Duration {
	return time.Duration(o.integer(key, 0, low.Milliseconds(), MaxTime.Milliseconds())) * time.Millisecond
}

func (o *object) list(key string) []object {
	var items []map[string]json.RawMessage
	if o.has(key) && json.Unmarshal(o.fields[key], &items) != nil {
		o.fail(fmt.Errorf("%s must be an array of objects", key))
		return nil
	}
	objects := make([]object, len(items))
	for i, fields := range items {
		objects[i] = object{fields, o.err}
	}
	return objects
}

// resource reads each key with the prefix as an amount, but for the others.
func (o *object) resource(types *capacity.Types, prefix string, r capacity.Resource, others ...string) capacity.Resource {
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		name, found := strings.CutPrefix(key, prefix)
		if !found || slices.Contains(others, name) {
			continue
		}
		// Text under any other plain key is a remark, which SLS ignores too.
		typed := name == "memory-mb" || name == "vcores" || strings.Contains(name, "/")
		if _, err := strconv.ParseFloat(strings.Trim(string(o.fields[key]), `"`), 64); err != nil && !typed {
			continue
		}
		i, err := types.Index(name)
		if err != nil {
			o.fail(fmt.Errorf("%s: %w", key, err))
			break
		}
		r = r.With(i, o.integer(key, r.At(i), 0, math.MaxInt32))
	}
	return r
}
