package explain

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/headroom/headroom/cluster/internal/diagnose"
)

// stuckSample holds some of the states that oracle_test.go plants in a real ResourceManager, as that served them.
const stuckSample = "testdata/stuck.jsonl.gz"

// plantedCauses are those that leave an application in the answers. A user whom the ACLs keep out gets none.
var plantedCauses = []diagnose.Cause{
	diagnose.AboveMaximumAllocation, diagnose.QueueStopped, diagnose.MaximumApplications, diagnose.MaxParallelApps,
	diagnose.NoNodes, diagnose.QueueMasterLimit, diagnose.UserMasterLimit, diagnose.PartitionFull, diagnose.QueueMaximum,
	diagnose.UserLimit, diagnose.FitsNoNode, diagnose.None,
}

// stuck is a state in which ann's application is stuck for a known cause.
type stuck struct {
	Seed        int
	Cause       string
	Application string
	Settings    map[string]string
	Flags       Inquiry           // This is the same state, described by hand.
	Answers     map[string]string // It holds the text of each file by its name.
}

func (s *stuck) lines() (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(s.Settings)) {
		lines = append(lines, key+"="+s.Settings[key])
	}
	return lines
}

// check requires the planted cause from the answers alone, from them with the configuration, and from
// flags. In each, the advice must remove it. It returns the findings in that order.
func (s *stuck) check(t *testing.T) (findings []diagnose.Finding) {
	t.Helper()
	var files []string
	for name, text := range s.Answers {
		files = append(files, name, text)
	}
	served := Inquiry{States: []string{write(t, files...)}}
	flags := overlaid(t, s.Flags, s.lines()...)
	withConfig := Inquiry{States: append(slices.Clone(served.States), flags.Configs...)}
	byHand := ""
	if len(flags.Submit) > 0 {
		byHand = "new"
	}
	for _, way := range []struct {
		name, application string
		in                Inquiry
	}{{"answers", s.Application, served}, {"answers and files", s.Application, withConfig}, {"flags", byHand, flags}} {
		f := findingFor(t, way.in, way.application, "ann")
		findings = append(findings, f)
		if f.Cause.String() != s.Cause {
			t.Errorf("from %s: got %+v, want %s\n%q\n%+v", way.name, f, s.Cause, s.lines(), s.Flags)
		} else if len(f.Changes) > 0 {
			after := findingFor(t, overlaid(t, way.in, f.Changes...), way.application, "ann")
			if after.Cause == f.Cause {
				t.Errorf("from %s: %q leaves %+v", way.name, f.Changes, after)
			}
		}
	}
	return findings
}

func sampleOfStuck(t testing.TB) (sample []stuck) {
	t.Helper()
	file, err := os.Open(stuckSample)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(text); decoder.More(); {
		var s stuck
		if err := decoder.Decode(&s); err != nil {
			t.Fatal(err)
		}
		sample = append(sample, s)
	}
	return sample
}

func TestThePlantedCauseIsNamed(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range sampleOfStuck(t) {
		seen[s.Cause] = true
		t.Run(fmt.Sprint(s.Seed, "-", s.Cause), func(t *testing.T) { s.check(t) })
	}
	if len(seen) != len(plantedCauses) {
		t.Errorf("the sample has only %v", seen)
	}
}
