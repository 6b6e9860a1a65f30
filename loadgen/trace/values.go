package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// scalar is a value as a file has it. Hadoop's versions differ in which
// numbers and names they quote, so either is taken for either.
type scalar string

func (s *scalar) UnmarshalJSON(source []byte) error {
	switch {
	case source[0] == '"' && (bytes.ContainsRune(source, '\\') || !utf8.Valid(source)):
		return json.Unmarshal(source, (*string)(s))
	case source[0] == '"':
		*s = scalar(source[1 : len(source)-1])
	case string(source) != "null":
		*s = scalar(source)
	}
	return nil
}

func (s scalar) text() string { return strings.TrimSpace(string(s)) }

// numbers converts the values of one row. It keeps the first error, so that its
// caller need not check each value.
type numbers struct{ err error }

func (n *numbers) fail(err error) {
	if n.err == nil {
		n.err = err
	}
}

func (n *numbers) whole(name, text string, low, high int64) int64 {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != math.Trunc(number) || number < float64(low) || number > float64(high) {
		n.fail(fmt.Errorf("%s is %.40q, and must be a whole number from %d to %d", name, text, low, high))
		return 0
	}
	return int64(number)
}

// known reads a whole number. It returns zero for a value that is absent, or is the -1 that Hadoop writes for unknown.
func (n *numbers) known(name string, value scalar, high int64) int64 {
	if value.text() == "" {
		return 0
	}
	return max(0, n.whole(name, value.text(), -1, high))
}

func (n *numbers) knownMillis(name string, value scalar) time.Duration {
	return millis(n.known(name, value, MaxTime.Milliseconds()))
}

func millis(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

// looksLikeSeconds reports whether a Unix time that was read as milliseconds would, as seconds, fall between 2001 and
// 2040. As milliseconds, such a time falls in January 1970.
func looksLikeSeconds(at time.Duration) bool {
	return at >= 1e9*time.Millisecond && at <= MaxTime/1000
}

// seconds converts a number of seconds that may have a fraction.
func (n *numbers) seconds(name string, amount float64) time.Duration {
	const most = int64(MaxTime / time.Second)
	if amount < 0 || amount > float64(most) {
		n.fail(fmt.Errorf("%s is %v, and must be from 0 to %d, which is 70 years", name, amount, most))
		return 0
	}
	whole, fraction := math.Modf(amount)
	return time.Duration(whole)*time.Second + time.Duration(fraction*float64(time.Second))
}
