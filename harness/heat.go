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
	// number is the plugin's index in the run's Plugins.
	number int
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

// heat is a group of trials, from one round, that are measured in the same stretch of time. If it has several, they
// either take turns on all cores or run at once on one core.
type heat struct {
	entries []entry
	stage   stage
	round   int
	method  results.Method
	// core is the core to which the processes are pinned, or nil.
	core *int
	// isProbe is set if the heat is run only for a thorough audit, and its timings are dropped.
	isProbe bool
	// weighs asks for the live memory of every process. Otherwise it is read only for a thorough audit.
	weighs bool
}

// mostTries bounds how often a heat is run, because a CPU limiter may pause the harness in every window.
const mostTries = 5

// measure runs the heat, and repeats it if a window was spoilt. That is so if a plugin hardly ran, or if the harness
// was paused: it then dealt no turns, and the plugins may have been paused too. An attempt that failed is never
// replaced, because a pause cannot cause a fault.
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

// thoroughEvery is how many timed rounds there are for each thorough audit. Counting from 0, the audits fall in
// rounds 0, 12, 24 and so on.
const thoroughEvery = 12

func (h heat) depth(e entry) audit.Depth {
	switch found := e.series().Audit; {
	case h.isProbe:
		return audit.Thorough
	// The floor has no answers to judge, and one example of a wrong or unexplained limit is enough.
	case e.plugin.Floor || found.LimitStayedWrong || found.Unexplained != "":
		return audit.AccountsOnly
	case h.stage.isTimed && found.Thorough*thoroughEvery <= h.round && found.Growth == "":
		return audit.Thorough
	// An inherited departure may be a limit that stays wrong, and every audit would wait out the deadline for it.
	case found.Inherited != nil && e.declaration.Promise.Deadline > 0:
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
	// Garbage is collected now, so that the harness is idle during the window.
	runtime.GC()
	if h.core == nil && len(attempts) > 1 {
		runInSlices(ctx, attempts, h.method.Slice)
	} else {
		runAtOnce(ctx, attempts)
	}
	// The audits may run side by side, because nothing is being timed any more.
	var finishing sync.WaitGroup
	for _, a := range attempts {
		finishing.Go(func() { a.finish(ctx) })
	}
	finishing.Wait()
	return attempts, cmp.Or(ctx.Err(), err)
}

// run measures the heat and adds all its trials to their series. If it is interrupted it adds none, so a resumed run
// never finds half a heat. A plugin's failure is one of the results, and not an error.
func (h heat) run(ctx context.Context) error {
	attempts, err := h.measure(ctx)
	if err == nil {
		err = h.entries[0].inheritance.dropInherited(ctx, h, attempts)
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

// record adds an attempt to its series. An error that is the plugin's fault is stored there too, and any other error
// is returned.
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

// findingIn describes an entry's flaw or failure in one line. It returns "" if there is none.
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

// watchFindings notes what has been found in the entries so far. The function that it returns looks for anything
// new, saves the run, and passes each new finding to tell.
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
