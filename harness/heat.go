package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/properties/audit"

	"github.com/headroom/headroom/harness/internal/cores"
	"github.com/headroom/headroom/loadgen"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/results"
)

// entry is one plugin in one cell.
type entry struct {
	*contestant
	number int // among the run's plugins
	cell   *results.Cell
	load   *loadgen.Load
}

func entriesOf(contestants []contestant, cell *results.Cell, load *loadgen.Load) (entries []entry) {
	for number := range contestants {
		entries = append(entries, entry{&contestants[number], number, cell, load})
	}
	return entries
}

func (e entry) series() *results.Series { return &e.cell.Series[e.number] }

// heat is the entries of a round whose trials fall into one stretch of time.
// If they are several, they take turns on all cores, or else share one core.
type heat struct {
	entries []entry
	stage   stage
	round   int
	method  results.Method
	core    *int // to which they are pinned, if any
	isProbe bool // is run only for a thorough audit
	weighs  bool // every process, and not only those that are audited thoroughly
}

// mostTries bounds the repeats, for a harness that is paused all the time, as by a CPU limiter.
const mostTries = 5

// measure runs the heat again if the harness was paused during its window: no
// turns were dealt meanwhile, and the plugins may have been paused too. So it
// does if a plugin hardly ran. An attempt that failed is kept, since a pause causes no fault.
func (h heat) measure(ctx context.Context) ([]*attempt, error) {
	attempts, err := h.try(ctx)
	isSpoilt := func(a *attempt) bool { return !a.failed() && (a.harnessPaused || a.hardlyRan()) }
	for tries := 1; tries < mostTries && err == nil && slices.ContainsFunc(attempts, isSpoilt); tries++ {
		var again []*attempt
		again, err = h.try(ctx)
		for i := range again {
			if !attempts[i].failed() {
				attempts[i] = again[i]
			}
		}
	}
	return attempts, err
}

// thoroughEvery is how many timed rounds share one thorough audit, which is in the first of them.
const thoroughEvery = 12

func (h heat) depth(e entry) audit.Depth {
	switch found := e.series().Audit; {
	case h.isProbe:
		return audit.Thorough
	case e.plugin.Floor || found.LimitStayedWrong || found.Unexplained != "": // and one example is enough
		return audit.AccountsOnly
	case h.stage.isTimed && found.Thorough*thoroughEvery <= h.round && found.Growth == "":
		return audit.Thorough
	case found.Inherited != nil && e.declaration.Promise.Deadline > 0: // or each would wait for a limit that stays wrong
		return audit.AccountsOnly
	}
	return audit.Brief
}

// try takes a fresh process for each entry through one window, and audits what is left.
func (h heat) try(ctx context.Context) (attempts []*attempt, err error) {
	beginAll := func() {
		for _, e := range h.entries {
			a := &attempt{entry: e, plan: h.stage.plan(e, h.method), depth: h.depth(e)}
			a.weighs = h.weighs || a.depth == audit.Thorough
			a.begin(ctx)
			attempts = append(attempts, a)
		}
	}
	if h.core == nil {
		beginAll()
	} else if err = cores.Pinned(*h.core, beginAll); err != nil {
		err = fmt.Errorf("pinning to a core: %w", err)
	}
	for _, a := range attempts {
		a.settle(ctx)
	}
	runtime.GC() // now, so that the harness is idle during the window
	if h.core == nil && len(attempts) > 1 {
		runInSlices(ctx, attempts, h.method.Slice)
	} else {
		runAtOnce(ctx, attempts)
	}
	var finishing sync.WaitGroup // side by side, as nothing is being timed
	for _, a := range attempts {
		finishing.Go(func() { a.finish(ctx) })
	}
	finishing.Wait()
	return attempts, cmp.Or(ctx.Err(), err)
}

// run adds the heat's trials to their series all together, or none if it was
// interrupted, so that a run that is resumed has no half of a heat. A plugin's
// failure is one of the results, and not an error.
func (h heat) run(ctx context.Context) error {
	attempts, err := h.measure(ctx)
	if err == nil {
		err = h.entries[0].inheritance.sift(ctx, h, attempts)
	}
	for _, a := range attempts {
		if err == nil {
			err = h.record(a)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", h.entries[0].cell.Title(), err)
	}
	return nil
}

// unusable is the error of a trial that ran to its end, and gave nothing that can be stored.
type unusable struct{ error }

// record notes in a series an error that is the plugin's, and returns any other.
func (h heat) record(a *attempt) error {
	series, err := a.series(), a.err
	if err == nil {
		a.noteAudit()
		err = h.stage.record(a, h.round)
	}
	if fault, failed := errors.AsType[*replay.Fault](err); failed {
		series.Failure = Describe(fault)
	} else if refusal, refused := errors.AsType[*replay.RefusedError](err); refused {
		series.Void = refusal.Message
	} else if _, isUnusable := errors.AsType[unusable](err); isUnusable {
		series.Failure = err.Error()
	} else {
		return err
	}
	return nil
}

// findingIn tells in one line of a flaw or a failure, or is empty.
func findingIn(e entry) string {
	series := e.series()
	var failure string
	if series.Failure != "" {
		failure = "failed: " + series.Failure
	}
	what, detail, found := strings.Cut(cmp.Or(series.Voided(), failure, series.Blemish()), ": ")
	if !found {
		return ""
	}
	return fmt.Sprintf("%s %s in %s: %s", e.plugin.Label, what, e.cell.Workload, display.FirstLine(detail))
}

// watchFindings returns a function that tells of what has been found in the entries since, once that is stored.
func watchFindings(store *results.Store, entries []entry, tell func(finding string)) func() error {
	var earlier []string
	for _, e := range entries {
		earlier = append(earlier, findingIn(e))
	}
	return func() error {
		for i, e := range entries {
			if finding := findingIn(e); finding != earlier[i] {
				if err := store.Save(); err != nil {
					return err
				}
				tell(finding)
			}
		}
		return nil
	}
}
