package settings

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/hadoopconf"
)

// Prefix starts every key of the Capacity Scheduler.
const Prefix = "yarn.scheduler.capacity."

// reader turns properties into typed settings. It keeps the first error and
// goes on with defaults, so that callers need not check each value.
type reader struct {
	set     *hadoopconf.Set
	keys    []string // They are sorted.
	source  string   // A message names this as the source of a key that no file gives.
	types   *capacity.Types
	release Release

	lenient bool // It is set for a workload's keys, whose spacing Hadoop never sees.

	served       *Served
	firstOverlay int                 // Files from this layer on overrule what is served.
	inForce      map[string]bool     // It holds the keys whose value was served.
	created      map[string][]string // It holds the names of the queues created on demand, by parent.
	wanted       map[string]bool     // It holds the paths of those queues.
	kinds        map[string]Creation // It says how each of those queues was created, by path.

	result        *Settings
	calculator    capacity.Calculator
	legacy        bool
	queues        int
	createsQueues bool
	skipsSums     bool // It is set for a workload with a mixed vector, which loads whatever its siblings sum to.
	copiedWeights int

	warnings []string
	warned   map[string]bool
	heeded   map[string]bool // It holds the keys that were read, or that have a warning of their own.
	err      error
}

// message words a warning or an error about a key. If the key's value comes from the environment, it may be a secret,
// so the message then says nothing about the value.
func (r *reader) message(key, format string, args ...any) string {
	if reference := r.set.Environment(key); reference != "" {
		format, args = "takes its value from %s, which is not shown here, and is not valid or has no effect", []any{reference}
	}
	return fmt.Sprintf("%s: %s %s", cmp.Or(r.set.Source(key), r.source), printable(key), fmt.Sprintf(format, args...))
}

func (r *reader) fail(key, format string, args ...any) {
	if r.err == nil {
		r.err = errors.New(r.message(key, format, args...))
	}
}

func (r *reader) warn(key, format string, args ...any) {
	r.heeded[key] = true
	// Every leaf reads the scheduler-wide keys, so the same warning can come many times.
	if message := r.message(key, format, args...); !r.warned[message] {
		r.warned[message] = true
		r.warnings = append(r.warnings, message)
	}
}

// printable quotes text that could otherwise steer a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(c rune) bool { return !strconv.IsPrint(c) }) {
		return strconv.Quote(text)
	}
	return text
}

// under yields each key that has the given start, and the rest of it.
func (r *reader) under(start string) iter.Seq2[string, string] {
	return func(yield func(key, rest string) bool) {
		first, _ := slices.BinarySearch(r.keys, start)
		for _, key := range r.keys[first:] {
			if rest, found := strings.CutPrefix(key, start); !found || !yield(key, rest) {
				return
			}
		}
	}
}

func (r *reader) text(key string) (value string, given bool) {
	p, err := r.set.Get(key)
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %s %w", r.set.Source(key), printable(key), err))
		return "", false
	}
	if r.set.Has(key) {
		r.heeded[key] = true
	}
	if p.Overruled != "" {
		r.warn(key, "is final, so its value at %s is ignored", p.Overruled)
	}
	return strings.TrimSpace(p.Value), r.set.Has(key)
}

func (r *reader) list(key string) (items []string, given bool) {
	text, given := r.text(key)
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items, given
}

// flag reads a boolean. As in Hadoop, any value other than true and false counts as the default.
func (r *reader) flag(key string, otherwise bool) bool {
	switch text, given := r.text(key); {
	case strings.EqualFold(text, "true"):
		return true
	case strings.EqualFold(text, "false"):
		return false
	case given:
		r.warn(key, "is %q, neither true nor false, and counts as %t", text, otherwise)
	}
	return otherwise
}

func (r *reader) number(key string, otherwise float32) float32 {
	if text, given := r.text(key); given {
		return r.parseNumber(key, text)
	}
	return otherwise
}

var javaFloat = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[fFdD]?$`)

func (r *reader) parseNumber(key, text string) float32 {
	number, err := strconv.ParseFloat(strings.TrimRight(text, "fFdD"), 32)
	if err != nil || !javaFloat.MatchString(text) {
		r.fail(key, "is %q, and must be a number such as 25 or 12.5", text)
		return 0
	}
	return float32(number)
}

func (r *reader) positiveInteger(key string, otherwise int64) int64 {
	return r.integer(key, 1, otherwise)
}

// count reads a number of applications or levels. It allows negative numbers, which in most settings mean "not set".
func (r *reader) count(key string, otherwise int) int {
	return int(r.integer(key, math.MinInt32, int64(otherwise)))
}

func (r *reader) integer(key string, least, otherwise int64) int64 {
	text, given := r.text(key)
	if !given {
		return otherwise
	}
	digits, base := text, 10
	if hex, found := strings.CutPrefix(strings.ToLower(text), "0x"); found {
		digits, base = hex, 16
	}
	number, err := strconv.ParseInt(digits, base, 32)
	if err != nil || number < least {
		r.fail(key, "is %q, and must be a whole number from %d to 2147483647", text, max(least, -1))
	}
	return number
}

// untrimmed returns a value as Hadoop sees it where it does not trim.
func (r *reader) untrimmed(key string) string {
	p, _ := r.set.Get(key)
	return p.Value
}

// unloadable reports a value that Hadoop refuses to load although its meaning is plain. That is an error, or only a
// warning for a workload.
func (r *reader) unloadable(key, cause string) {
	if r.lenient {
		r.warn(key, "is %q, which Hadoop would not load: %s", r.untrimmed(key), cause)
	} else {
		r.fail(key, "is %q, which Hadoop does not load: %s", r.untrimmed(key), cause)
	}
}
