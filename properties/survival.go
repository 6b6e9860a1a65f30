package properties

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/headroom/headroom/loadgen/replay"
)

var (
	noDeadlock = &guarantee{name: "no-deadlock", statement: "no set of calls blocks for ever"}
	noPanic    = &guarantee{name: "no-panic", statement: "no call panics, and no background work does"}
)

// lastWords is how the Go runtime ends a process that no recover can save.
var lastWords = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// judgeSurvival judges how a trial ended. A failure that is neither a deadlock
// nor a panic, such as a timeout, is no verdict.
func (t *trial) judgeSurvival(err error) {
	if err == nil {
		t.fails(noDeadlock, true)
		t.fails(noPanic, true)
	}
	fault, failed := errors.AsType[*replay.Fault](err)
	if !failed {
		return
	}
	g, actual, dump := noPanic, fault.Message, fault.Dump
	switch words := lastWords.FindStringIndex(dump); {
	case fault.Kind == replay.Deadlock:
		g = noDeadlock
	case fault.Kind == replay.Crash && words != nil:
		actual, dump = dump[words[0]:words[1]], dump[words[0]:]
	case fault.Kind != replay.Panic:
		return
	}
	t.fails(g, false)
	t.violate(g, "the steps", "every call returns", strconv.Quote(actual)).dump = dump
}

func (t *trial) died() bool { return t.violations[noDeadlock] != nil || t.violations[noPanic] != nil }
