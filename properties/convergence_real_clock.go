package properties

import (
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "convergence-real-clock",
	Statement: "limits converge on the real clock too",
	Rank:      70,
	Promised:  engine.Inexact,
	Lacking: func(offer replay.Declaration) string {
		if offer.Promise.Deadline > longestRealDeadline {
			return fmt.Sprint("a deadline of at most ", longestRealDeadline)
		}
		return engine.NeedsLimits(offer)
	},
	Searches: engine.Searches{generate.RealClock},
	Fault:    "virtual-refresher",
	Takes:    engine.Steps{script.Await: awaitExactLimits},
	OnReading: func(j engine.Judge, r *engine.Reading) {
		if r.Awaited {
			j.Compare(&r.Answer)
		}
	},
})

const (
	longestRealDeadline = 10 * time.Second
	// A late limit may be the machine's doing. One that is still wrong after
	// the plugin has answered this many further polls is not.
	latePolls = 600
	pollEvery = 5 * time.Millisecond
)

// awaitExactLimits polls until the answers are exact, and then has them judged
// once the deadline has passed.
func awaitExactLimits(j engine.Judge, step script.Step) error {
	reads, began := step.Workers[0], time.Now()
	var want []op.Result
	for i := range reads {
		want = append(want, j.Model.Do(&reads[i]))
	}
	deadline := j.Offer.Promise.DeadlineFor(j.Model.UserCount())
	var exactAfter time.Duration
	for late := 0; ; time.Sleep(pollEvery) {
		due := time.Since(began) >= deadline
		got, err := j.Record(reads)
		if err != nil {
			return err
		}
		switch right := slices.EqualFunc(want, got, func(a, b op.Result) bool { return a.Equal(&b) }); {
		case right && exactAfter == 0:
			exactAfter = time.Since(began)
		case !right && due:
			exactAfter, late = 0, late+1
		case !right:
			exactAfter = 0
		}
		if due && exactAfter > 0 || late == latePolls {
			j.Evidence().Slowest = exactAfter
			if late > 0 {
				j.Evidence().Undecided++
			}
			j.JudgeAwaited(reads, got)
			return nil
		}
	}
}
