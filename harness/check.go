package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/digest"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties"
	"github.com/headroom/headroom/results"
)

// Start runs the plugin as a [replay.Subject], which is all that the checker knows of plugins.
func (s Spec) Start(ctx context.Context) (subject replay.Subject, stop func(), err error) {
	plugin, err := Start(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	return plugin, plugin.Stop, nil
}

// Check tests the properties of several plugins, one plugin after another.
type Check struct {
	// Progress is called as each batch of scripts begins. Batches count from 0.
	Progress func(plugin string, batch int)
	// Found is called for each violated property, as soon as its counterexample is saved.
	Found func(finding string)
	// Checked is called with each plugin's report, even if the check was interrupted. If the report could not be
	// saved, unsaved says why.
	Checked func(plugin string, report *properties.Report, unsaved error)

	specs   []Spec
	options properties.Options
}

// NewCheck prepares a check, and also returns the empty run for the caller to store. An error means that the user's
// input is wrong. The options' budget is shared between all plugins and parts. The argument old is a build to
// compare against, and may be nil.
func NewCheck(ctx context.Context, specs []Spec, old *Spec, options properties.Options) (*Check, *results.Run, error) {
	run := runOf(ctx, specs)
	run.Part = options.Shard
	check, err := addCheck(ctx, run, specs, old, options)
	return check, run, err
}

// addCheck makes a check part of a run's experiment.
func addCheck(
	ctx context.Context, run *results.Run, specs []Spec, old *Spec, options properties.Options,
) (*Check, error) {
	run.Experiment["checks"] = options.Digest()
	if err := options.Validate(); err != nil {
		return nil, err
	}
	started := specs
	if old != nil {
		run.Against, options.Against, started = old.Label, old.Start, append(slices.Clone(specs), *old)
		run.Experiment["old builds"] = digest.Of(runOf(ctx, []Spec{*old}).Builds)
	}
	for _, spec := range started {
		plugin, err := Start(ctx, spec)
		if _, failed := errors.AsType[*replay.Fault](err); err == nil {
			plugin.Stop()
		} else if !failed {
			return nil, err
		}
	}
	options.Budget /= time.Duration(max(len(specs), 1) * max(options.Shard.Count, 1))
	return &Check{specs: specs, options: options}, nil
}

// Run adds each plugin's verdicts to the store's run, and resumes any search that the run has begun. If the store
// has a folder, Run saves the verdicts and the counterexamples there as it goes.
func (c *Check) Run(ctx context.Context, store *results.Store) error {
	for number := range c.specs {
		if err := c.checkOne(ctx, store, number); err != nil {
			return err
		}
	}
	return nil
}

func (c *Check) checkOne(ctx context.Context, store *results.Store, number int) error {
	spec, options := c.specs[number], c.options
	if searches := store.Run.Searches; number < len(searches) {
		options.Checkpoint = searches[number].Checkpoint
	}
	options.Progress = func(batch int) { c.Progress(spec.Label, batch) }
	told := map[string]bool{}
	tellNews := func(report *properties.Report) {
		// An error can be ignored here, because the final report is saved too and its error is shown.
		_ = c.save(store, number, report, false)
		for _, o := range report.Outcomes {
			if o.Counterexample != nil && o.SameAs == "" && !told[o.Guarantee] {
				told[o.Guarantee] = true
				c.Found(spec.Label + " violated " + o.Counterexample.Headline())
			}
		}
	}
	if options.Replay == nil {
		options.Interim = tellNews
	}
	report, err := properties.Check(ctx, spec.Start, options)
	if report != nil {
		c.Checked(spec.Label, report, c.save(store, number, report, err == nil))
	}
	return err
}

// DraftKnown returns a list of known departures under which the plugin would pass. The check must have only one
// plugin, and the report must be that plugin's.
func (c *Check) DraftKnown(ctx context.Context, report *properties.Report) ([]byte, error) {
	return properties.DraftKnown(ctx, c.specs[0].Start, c.options, report)
}

// save puts a report in place of the plugin's earlier ones.
func (c *Check) save(store *results.Store, number int, report *properties.Report, finished bool) (unsaved error) {
	if store.Dir != "" {
		if err := report.Save(store.Dir, c.specs[number].Label, c.specs[number].Text); err != nil {
			unsaved = fmt.Errorf("a counterexample was not saved: %w", err)
		}
	}
	run := store.Run
	if number < len(run.Searches) && run.Searches[number].Finished {
		// A finished search is left as it is, so that its verdicts still name the machine that found them.
		return unsaved
	}
	checkpoint, err := report.Checkpoint()
	search := results.Search{Finished: finished && checkpoint != nil, Checkpoint: checkpoint}
	run.PutSearch(number, search, c.stored(c.specs[number], report, thisMachine(run)))
	if store.Dir != "" {
		err = cmp.Or(store.Save(), err)
	}
	return cmp.Or(unsaved, err)
}

// stored converts a report to the checks that a run holds. The verdict on the whole report comes last, and it also
// records a failure of the plugin.
func (c *Check) stored(spec Spec, report *properties.Report, machine int) (checks []results.Check) {
	whole := properties.Outcome{Guarantee: "(all)", Verdict: report.Verdict(), Evidence: "see above"}
	if report.Failure != nil {
		whole.Evidence = report.Failure.Error()
	}
	whole.Evidence = cmp.Or(report.Uncontrolled, whole.Evidence)
	for _, o := range append(slices.Clone(report.Outcomes), whole) {
		var moves string
		if o.Counterexample != nil && o.SameAs == "" {
			moves = o.Counterexample.Words()
		}
		checks = append(checks, results.Check{
			Plugin: spec.Label, Guarantee: o.Guarantee, Verdict: o.Verdict.String(), Evidence: o.Evidence,
			Part: c.options.Shard.Index, Machine: machine, Steps: moves,
		})
	}
	return checks
}
