package properties

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name: "exact-fill",
	Statement: "64 workers fill a node, and a queue, to just what one would reach; and a user too, " +
		"if decisions are atomic",
	Rank:     184,
	Lacking:  engine.NeedsOneOf(op.TryAllocate, op.TryPlace),
	Searches: engine.Searches{generate.Rushes},
	Fault:    "check-then-allocate",
	Takes:    engine.Steps{script.Rush: rushToFill},
})

// rushToFill has a crowd of workers ask for the same container again and again. Since all the requests are alike,
// every order of them must grant as many as one worker alone would get.
func rushToFill(j engine.Judge, step script.Step) error {
	try, repeat := step.Workers[0][0], max(step.Repeat, 1)
	tape := slices.Repeat([]op.Op{try}, repeat)
	history, err := j.Subject.Record(j.Context, op.Compile(slices.Repeat([][]op.Op{tape}, script.Crowd)...))
	if err != nil {
		return err
	}
	granted, byLimit := 0, false
	for _, result := range slices.Concat(history...) {
		if isGrant(result) {
			granted++
		}
		byLimit = byLimit || result.Decision == capacity.OverUserLimit
	}

	// A limit that may be stale can stop the user anywhere, but the queue's maximum must still hold.
	atomic := j.Offer.Promise.AtomicDecisions || engine.Exact(j.Offer.Promise) || try.Code == op.TryPlace
	play := func() op.Result { return j.Model.Follow(&try, new(op.Result)) }
	if atomic {
		play = func() op.Result { return j.Model.Do(&try) }
	}
	alone := 0
	for alone < script.Crowd*repeat && isGrant(play()) {
		alone++
	}
	if j.Fails(granted == alone || granted < alone && byLimit && !atomic) {
		j.Violate(fmt.Sprintf("%d workers at once: %s", script.Crowd, script.Tell(&try)),
			engine.Count(alone, "grant")+", as one worker gets", engine.Count(granted, "grant"))
	}
	return nil
}

func isGrant(result op.Result) bool { return result.Granted || result.Decision == capacity.Granted }
