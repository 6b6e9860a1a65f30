package properties

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:       "no-data-race",
	Statement:  "Go's race detector reports nothing",
	Rank:       225,
	ByDetector: true,
	Searches: engine.Searches{
		generate.UserBursts, generate.NodeBursts, generate.SharedNode, generate.Scans, generate.Turnover,
		generate.UserRace, generate.NodeRace, generate.AdmissionRace, generate.PlacementRace, generate.RealClock,
		generate.UserMeetings, generate.EdgeMeetings, generate.NodeMeetings,
	},
	OnEnd: judgeDataRaces,
})

func judgeDataRaces(j engine.Judge, err error) {
	fault, failed := errors.AsType[*replay.Fault](err)
	switch {
	case failed && fault.Kind == replay.DataRace && j.Fails(false):
		accesses, stacks := readRace(fault.Dump)
		j.Violate("the moves", "no data race", strings.Join(accesses, ", and ")).Dump = strings.Join(stacks, "\n\n")
	case err == nil && j.DetectsRaces:
		j.Fails(true)
	}
}

var (
	raceHeading = regexp.MustCompile(`^(.*) at 0x`)
	raceFrame   = regexp.MustCompile(`(?m)^  (\S+)\(\)\n +(.+:\d+).*`)
	// In the stack of a data race, the runtime's frames lie above the implementation's, and the harness's lie
	// below.
	inRuntime = regexp.MustCompile(`^(runtime|internal/|sync)`)
	inHarness = regexp.MustCompile(`/headroom/(internal/op\.\(\*Player\)\.(do|Do|Result)|loadgen/)`)
)

// readRace parses a report of the race detector. It returns the two accesses in words, and their stacks down to the
// harness's frames.
func readRace(report string) (accesses, stacks []string) {
	for paragraph := range strings.SplitSeq(report, "\n\n") {
		heading := raceHeading.FindStringSubmatch(paragraph)
		if heading == nil {
			continue
		}
		stack, where := heading[1]+":", ""
		for _, frame := range raceFrame.FindAllStringSubmatch(paragraph, -1) {
			function, line := frame[1], path.Base(path.Dir(frame[2]))+"/"+path.Base(frame[2])
			if inHarness.MatchString(function) && where != "" {
				break
			}
			if where == "" && !inRuntime.MatchString(function) {
				where = " at " + line
			}
			stack += "\n  " + path.Base(function) + " at " + line
		}
		accesses, stacks = append(accesses, "a "+strings.ToLower(heading[1])+where), append(stacks, stack)
	}
	return accesses, stacks
}
