package trace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/jsonc"

	"github.com/headroom/headroom/internal/textfile"
)

var tolerant = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))

// eachRecord decodes the objects of a JSON file one at a time, and visits each with the line on which it begins. The
// objects may hold comments, and may stand alone or in an array.
func eachRecord[T any](text *bufio.Reader, visit func(line int, record *T) error) error {
	for s := (splitter{text: text, line: 1}); ; {
		source, line, err := s.next()
		if source == nil {
			return textfile.AtLine(s.line, err)
		}
		var record T
		err = json.Unmarshal(jsonc.ToJSONInPlace(source), &record, tolerant)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			before := source[:min(syntax.ByteOffset, int64(len(source)))]
			return textfile.AtLine(line+bytes.Count(before, []byte("\n")), fmt.Errorf("bad JSON: %w", syntax.Err))
		} else if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			err = fmt.Errorf("%.60q cannot be a JSON %v", mismatch.JSONPointer.LastToken(), mismatch.JSONKind)
		} else if err == nil {
			err = visit(line, &record)
		}
		if err != nil && s.line > line {
			err = fmt.Errorf("%w (in the object on lines %d to %d)", err, line, s.line)
		}
		if err != nil {
			return textfile.AtLine(line, err)
		}
	}
}

// eachObject is eachRecord for SLS, whose keys are not known beforehand.
func eachObject(text *bufio.Reader, visit func(line int, o *object) error) error {
	return eachRecord(text, func(line int, fields *map[string]jsontext.Value) error {
		return visit(line, &object{*fields, new(numbers)})
	})
}

// object is a JSON object whose getters keep the first error, which it shares
// with the objects inside it.
type object struct {
	fields map[string]jsontext.Value
	*numbers
}

func (o *object) has(key string) bool {
	return o.fields[key] != nil && string(o.fields[key]) != "null"
}

// text returns a key's value as text. It accepts a number too, as SLS does.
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

// count reads a number of things. As in SLS, a value that is absent or below 1 counts as 1.
func (o *object) count(key string) int {
	return int(max(1, o.integer(key, 1, math.MinInt32, math.MaxInt32)))
}

func (o *object) millis(key string, low time.Duration) time.Duration {
	return millis(o.integer(key, 0, low.Milliseconds(), MaxTime.Milliseconds()))
}

func (o *object) list(key string) []object {
	var items []map[string]jsontext.Value
	if o.has(key) && json.Unmarshal(o.fields[key], &items, tolerant) != nil {
		o.fail(fmt.Errorf("%s must be an array of objects", key))
		return nil
	}
	objects := make([]object, len(items))
	for i, fields := range items {
		objects[i] = object{fields, o.numbers}
	}
	return objects
}
