package engine

import (
	"fmt"
	"strings"
	"time"
)

// Evidence counts how thoroughly a property was tested.
type Evidence struct {
	Checks int
	// Limits counts the checks of a limit, or of an answer that follows from one.
	Limits int
	// Moved counts the limits that differed from their previous reading.
	Moved int
	// Bound counts the limits that the user had reached.
	Bound int
	// Stale counts the limits that were not yet exact.
	Stale int
	// Overruled counts the decisions that would have been wrong if they had followed the stale limit just read.
	Overruled int
	// Overlapped counts the operations during which another worker's operation was under way.
	Overlapped int
	// Interleaved counts the times that a worker resumed after another worker's call.
	Interleaved int
	// Undecided counts the checks that ran out of time.
	Undecided int
	// Slowest is the longest that limits took to become exact on the real clock.
	Slowest time.Duration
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

// fewestMeetings is how often workers must have interleaved or overlapped before a property about races can hold.
const fewestMeetings = 30

// WorkersInTurn serves as [Guarantee.Vacuous] for a property about races. It objects if the workers nearly always
// ran one after another.
func WorkersInTurn(e *Evidence) string {
	if e.Interleaved < fewestMeetings {
		return "the workers hardly ever ran at the same time"
	}
	return ""
}

// ScansAlone serves as [Guarantee.Vacuous] for a property about scans. It objects if too few scans overlapped a
// write.
func ScansAlone(e *Evidence) string {
	if e.Overlapped < fewestMeetings {
		return "hardly any scan overlapped a change"
	}
	return ""
}
