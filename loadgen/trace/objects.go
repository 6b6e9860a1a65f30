package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tidwall/jsonc"

	"github.com/headroom/headroom/internal/textfile"
)

// eachObject visits the objects of an SLS file, each with the line on which it
// begins. They may hold comments, and stand in an array or not.
func eachObject(text *bufio.Reader, visit func(line int, o *object) error) error {
	s := splitter{text: text, line: 1}
	for {
		source, line, err := s.next()
		if source == nil {
			return textfile.AtLine(s.line, err)
		}
		o := object{numbers: new(numbers)}
		if err := json.Unmarshal(jsonc.ToJSON(source), &o.fields); err != nil {
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				before := source[:min(max(syntax.Offset-1, 0), int64(len(source)))]
				line += bytes.Count(before, []byte("\n"))
			}
			return textfile.AtLine(line, fmt.Errorf("bad JSON: %w", err))
		}
		if err := visit(line, &o); err != nil {
			if s.line > line {
				err = fmt.Errorf("%w (in the object on lines %d to %d)", err, line, s.line)
			}
			return textfile.AtLine(line, err)
		}
	}
}

// object is a JSON object whose getters keep the first error, which it shares
// with the objects inside it.
type object struct {
	fields map[string]json.RawMessage
	*numbers
}

func (o *object) has(key string) bool {
	return o.fields[key] != nil && string(o.fields[key]) != "null"
}

// text takes numbers too, as SLS does.
func (o *object) text(key, otherwise string) string {
	if !o.has(key) {
		return otherwise
	}
	source := o.fields[key]
	if source[0] == '{' || source[0] == '[' {
		o.fail(fmt.Errorf("%s must be a string or a number, not an object or an array", key))
	}
	var value scalar
	o.fail(value.UnmarshalJSON(source))
	return value.text()
}

func (o *object) integer(key string, otherwise, low, high int64) int64 {
	if !o.has(key) {
		return otherwise
	}
	return o.whole(key, o.text(key, ""), low, high)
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
		objects[i] = object{fields, o.numbers}
	}
	return objects
}
