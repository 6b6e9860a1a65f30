package properties

import (
	"fmt"
	"strings"
	"time"
)

// evidence counts how hard a guarantee was pressed.
type evidence struct {
	checks      int
	limits      int // checks of a limit, or of what follows from one
	moved       int // limits that differed from their last reading
	bound       int // limits that the user had reached
	stale       int // limits that were not yet exact
	overruled   int // decisions that the limit just read would have got wrong
	overlapped  int // operations during which another worker's was under way
	interleaved int // operations that followed another worker's
	undecided   int // checks that ran out of time
	slowest     time.Duration
}

func (e *evidence) add(o *evidence) {
	*e = evidence{
		e.checks + o.checks, e.limits + o.limits, e.moved + o.moved, e.bound + o.bound, e.stale + o.stale, e.overruled + o.overruled,
		e.overlapped + o.overlapped, e.interleaved + o.interleaved, e.undecided + o.undecided, max(e.slowest, o.slowest),
	}
}

func (e *evidence) String() string {
	parts := []string{count(e.checks, "check")}
	for _, part := range []struct {
		n      int
		format string
	}{
		{e.moved, "limit moved in %d"}, {e.bound, "bound in %d"}, {e.stale, "stale in %d"},
		{e.overruled, "%d overruled a stale limit"}, {e.interleaved, "%d switches of worker"},
		{e.overlapped, "%d overlaps"}, {e.undecided, "%d undecided"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf(part.format, part.n))
		}
	}
	if e.slowest > 0 {
		parts = append(parts, fmt.Sprint("exact after at most ", e.slowest.Round(100*time.Microsecond)))
	}
	return strings.Join(parts, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// flaw says why the evidence is not enough for a pass, or is empty.
func (e *evidence) flaw() string {
	switch {
	case e.checks == 0:
		return "it was never put to the test"
	case e.undecided > 0:
		return "a check ran out of time"
	case e.limits > 0 && e.moved == 0:
		return "the limit never moved"
	case e.limits > 0 && e.bound == 0:
		return "the limit never bound"
	}
	return ""
}
