package properties

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "no-panic",
	Statement: "no call panics, and no background work does",
	Rank:      220,
	Searches:  engine.Searches{generate.UserBursts, generate.UserMeetings, generate.NodeMeetings},
	Fault:     "empty-cache-entry",
	OnEnd:     judgePanics,
})

// fatalLine matches the line that the Go runtime prints when a panic or a fatal error ends the process.
var fatalLine = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

func judgePanics(j engine.Judge, err error) {
	if err == nil {
		j.Fails(true)
	}
	fault, failed := errors.AsType[*replay.Fault](err)
	if !failed {
		return
	}
	actual, dump := fault.Message, fault.Dump
	switch words := fatalLine.FindStringIndex(dump); {
	case fault.Kind == replay.Crash && words != nil:
		actual, dump = dump[words[0]:words[1]], dump[words[0]:]
	case fault.Kind != replay.Panic:
		return
	}
	if j.Fails(false) {
		j.Violate("the moves", "every call returns", strconv.Quote(actual)).Dump = dump
	}
}
