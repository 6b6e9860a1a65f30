package replay

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

const (
	// The watchdog looks at the workers this many times in Setup.Patience. It counts looks and reads no clock, so that
	// a process that was kept off the CPU is not taken for deadlocked.
	looksPerPatience = 8
	// A stack does not show whether a timer is about to end a wait. Where one could, the watchdog waits this many
	// times as long.
	patienceIfTimed = 5
	stallAfter      = 10 * time.Second
)

// watchdog tells a deadlock, which is the implementation's fault, from a stall, which proves nothing.
type watchdog struct {
	period   time.Duration
	progress int64
	// These count consecutive looks. idle counts those with no progress, and blocked those at which nothing was under
	// way either.
	idle, blocked int
	// stuck counts the consecutive looks at which not even a timer could have helped.
	stuck int
}

func (w *watchdog) look(progress int64) *Fault {
	if progress != w.progress {
		*w = watchdog{period: w.period, progress: progress}
		return nil
	}
	w.idle++
	dump := allStacks()
	switch outlookOf(dump) {
	case underWay:
		w.blocked, w.stuck = 0, 0
	case perhapsTimed:
		w.blocked, w.stuck = w.blocked+1, 0
	case stuck:
		w.blocked, w.stuck = w.blocked+1, w.stuck+1
	}
	switch {
	case w.stuck >= looksPerPatience || w.blocked >= looksPerPatience*patienceIfTimed:
		return &Fault{
			Deadlock, fmt.Sprintf("every worker has been blocked for %v", w.period*time.Duration(w.blocked)), dump,
		}
	case w.blocked == 0 && time.Duration(w.idle)*w.period >= stallAfter:
		return &Fault{Stall, fmt.Sprintf("no operation has finished for %v", stallAfter), dump}
	}
	return nil
}

// outlook says whether workers that finish nothing could still do so.
type outlook uint8

const (
	stuck        outlook = iota // They wait for locks, and nothing runs that could release one.
	perhapsTimed                // They wait for a signal, or a goroutine sleeps that could hold their lock.
	underWay                    // Something runs, or will wake, that could let them go on.
)

func inState(states string) *regexp.Regexp {
	return regexp.MustCompile(`^goroutine \d+ [^\[]*\[(` + states + `)`)
}

var (
	waitsForLock   = inState(`sync\.(RW)?Mutex|semacquire`)
	waitsForSignal = inState(`sync\.(Cond|WaitGroup)|chan |select`)
	sleeps         = inState(`sleep|IO wait`)
)

// outlookOf judges a dump of all stacks. It goes by the workers' stacks, and by those of the implementation's own
// goroutines.
func outlookOf(dump string) outlook {
	var wantsSignal, oneSleeps bool
	for stack := range strings.SplitSeq(dump, "\n\n") {
		works := isWorker(stack)
		switch {
		case !works && isPlumbing(stack), waitsForLock.MatchString(stack):
		case waitsForSignal.MatchString(stack):
			wantsSignal = wantsSignal || works
		case !works && sleeps.MatchString(stack):
			oneSleeps = true
		default:
			return underWay
		}
	}
	switch {
	case wantsSignal && oneSleeps:
		return underWay
	case wantsSignal || oneSleeps:
		return perhapsTimed
	}
	return stuck
}
