package engine

import (
	"fmt"
	"strings"
	"time"
)

// Evidence counts how hard a guarantee was pressed.
type Evidence struct {
	Checks      int
	Limits      int // checks of a limit, or of what follows from one
	Moved       int // limits that differed from their last reading
	Bound       int // limits that the user had reached
	Stale       int // limits that were not yet exact
	Overruled   int // decisions that the limit just read would have got wrong
	Overlapped  int // operations during which another worker's was under way
	Interleaved int // operations that followed another worker's
	Undecided   int // checks that ran out of time
	Slowest     time.Duration
}

func (e *Evidence) add(o *Evidence) {
	e.Checks += o.Checks
	e.Limits += o.Limits
	e.Moved += o.Moved
	e.Bound += o.Bound
	e.Stale += o.Stale
	e.Overruled += o.Overruled
	e.Overlapped += o.Overlapped
	e.Interleaved += o.Interleaved
	e.Undecided += o.Undecided
	e.Slowest = max(e.Slowest, o.Slowest)
}

func (e *Evidence) String() string {
	parts := []string{Count(e.Checks, "check")}
	for _, part := range []struct {
		n      int
		format string
	}{
		{e.Moved, "limit moved in %d"}, {e.Bound, "bound in %d"}, {e.Stale, "stale in %d"},
		{e.Overruled, "%d overruled a stale limit"}, {e.Interleaved, "%d switches of worker"},
		{e.Overlapped, "%d overlaps"}, {e.Undecided, "%d undecided"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf(part.format, part.n))
		}
	}
	if e.Slowest > 0 {
		parts = append(parts, fmt.Sprint("exact after at most ", e.Slowest.Round(100*time.Microsecond)))
	}
	return strings.Join(parts, ", ")
}

// Count writes a number with its noun, as in "1 check", "1000 checks" or "3 batches".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// flaw says why the evidence is not enough for a pass, or is empty.
func (e *Evidence) flaw() string {
	switch {
	case e.Checks == 0:
		return "it was never put to the test"
	case e.Undecided > 0:
		return "a check ran out of time"
	case e.Limits > 0 && e.Moved == 0:
		return "the limit never moved"
	case e.Limits > 0 && e.Bound == 0:
		return "the limit never bound"
	}
	return ""
}

// fewestMeetings is how often workers must have met for a guarantee about races to hold.
const fewestMeetings = 30

// WorkersInTurn is the Vacuous of a guarantee about races.
func WorkersInTurn(e *Evidence) string {
	if e.Interleaved < fewestMeetings {
		return "the workers hardly ever ran at the same time"
	}
	return ""
}

// ScansAlone is the Vacuous of a guarantee about scans among writers.
func ScansAlone(e *Evidence) string {
	if e.Overlapped < fewestMeetings {
		return "hardly any scan overlapped a change"
	}
	return ""
}
