package results

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/display"
)

const (
	// leastShare is the least fraction of its due cores that a trial must have had to count as undisturbed.
	leastShare = 0.75
	// lateness is part of the allowance before a trial counts as overrun, because Go lets a worker run for up to 20
	// ms before a timer gets its core. The allowance is this plus a quarter of the planned length, so a trial of 200
	// ms has overrun once it takes more than 300 ms.
	lateness = 50 * time.Millisecond
)

// timed is a trial together with its plugin and its cell.
type timed struct {
	Trial
	plugin string
	cell   *Cell
}

func (r *Run) timedTrials() (all []timed) {
	for _, cell := range r.AllCells() {
		for i, series := range cell.Series {
			for _, trial := range series.allTrials() {
				if !r.Plugins[i].Floor {
					all = append(all, timed{trial, r.Plugins[i].Label, cell})
				}
			}
		}
	}
	return all
}

// sharers returns how many processes ran at once on the trial's core.
func (t timed) sharers() int {
	if t.cell.Pinned {
		return len(t.cell.Series)
	}
	return 1
}

// Disturbances warns of trials that were short of cores, and of those that overran.
func (r *Run) Disturbances() (warnings []string) {
	trials := r.timedTrials()
	for _, warning := range []string{r.starvation(trials), r.overruns(trials)} {
		if warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// IsDisturbed reports whether a trial of a cell was short of cores, or overran.
func (r *Run) IsDisturbed(cell *Cell, trial Trial) bool {
	t := timed{Trial: trial, cell: cell}
	return r.share(t) < leastShare || r.overran(t)
}

// DisturbedRounds counts the rounds of a cell in which some plugin's timed trial was disturbed.
func (r *Run) DisturbedRounds(cell *Cell) int {
	rounds := map[int]bool{}
	for i, series := range cell.Series {
		for _, trial := range series.Trials {
			if !r.Plugins[i].Floor && r.IsDisturbed(cell, trial) {
				rounds[trial.Round] = true
			}
		}
	}
	return len(rounds)
}

// CoreDistance returns a sentence on how long a cache line took to pass between two cores, before and after the
// cells' trials. It returns "" if that was not measured.
func CoreDistance(cells ...*Cell) string {
	var times []time.Duration
	for _, cell := range cells {
		times = append(times, cell.CacheLine.Before, cell.CacheLine.After)
	}
	if times = slices.DeleteFunc(times, func(d time.Duration) bool { return d <= 0 }); len(times) == 0 {
		return ""
	}
	took := fmt.Sprintf("from %d to %d ns between two cores, before and after each cell", slices.Min(times), slices.Max(times))
	if len(cells) == 1 && len(times) == 2 {
		took = fmt.Sprintf("%d ns between two cores before %s, and %d ns after it", times[0], cells[0].Workload, times[1])
	}
	return "A cache line took " + took + ". That distance moves every ratio."
}

func (r *Run) share(t timed) float64 { return min(r.coreShare(t), r.freeShare(t)) }

func (t timed) took() time.Duration { return t.Elapsed / time.Duration(t.sharers()) }

func (r *Run) overran(t timed) bool {
	planned := r.Method.Duration
	return planned > 0 && t.took() > planned+planned/4+lateness
}

// coreShare returns how much of one core the process had, where 1 is all that
// was due to it. In a closed loop some worker can always run, unless the plugin
// sleeps. Paced workers do sleep, so their share says nothing.
func (r *Run) coreShare(t timed) float64 {
	if r.Method.Rate > 0 || t.CPU <= 0 {
		return 1
	}
	due := 1.0
	if quota := r.Machines[t.cell.Machine].Quota; quota > 0 {
		due = min(quota, 1)
	}
	return float64(t.CPU) / float64(t.Elapsed) * float64(t.sharers()) / due
}

// freeShare returns the fraction of the cores that the workers could have used which other work left to them. If
// other work took 0.8 of 2 cores from 64 workers, that is 1.2/2 = 0.6. coreShare alone would miss this for a design
// that parks its workers, because such a design uses one core on any machine.
func (r *Run) freeShare(t timed) float64 {
	if t.Taken == 0 {
		return 1
	}
	machine := r.Machines[t.cell.Machine]
	free := float64(machine.Cores) - t.Taken
	return free / min(float64(max(min(t.cell.Workers, t.Procs), 1)), machine.Usable())
}

func (r *Run) starvation(trials []timed) string {
	starved := slices.DeleteFunc(slices.Clone(trials), func(t timed) bool { return r.share(t) >= leastShare })
	if len(starved) == 0 {
		return ""
	}
	worst := slices.MinFunc(starved, func(a, b timed) int { return cmp.Compare(r.share(a), r.share(b)) })
	cause := "The machine was busy"
	if r.freeShare(worst) >= leastShare {
		cause += ", or a plugin slept,"
	}
	had := fmt.Sprintf("other work took %.1f of %s from %s",
		worst.Taken, display.Plural(r.Machines[worst.cell.Machine].Cores, "core"), worst.plugin)
	if r.coreShare(worst) < leastShare {
		had = fmt.Sprintf("%s had %.0f%% of a core", worst.plugin, 100*float64(worst.CPU)/float64(worst.Elapsed))
	}
	return fmt.Sprintf("%s in %d of %s. At worst, %s in %s. Workers that are short of cores are slower, "+
		"and contend less.",
		cause, len(starved), display.Plural(len(trials), "trial"), had, worst.cell.Title())
}

func (r *Run) overruns(trials []timed) string {
	late := slices.DeleteFunc(slices.Clone(trials), func(t timed) bool { return !r.overran(t) })
	if len(late) == 0 {
		return ""
	}
	worst := slices.MaxFunc(late, func(a, b timed) int { return cmp.Compare(a.took(), b.took()) })
	return fmt.Sprintf("%d of %s overran. At worst, a trial of %v took %s, for %s in %s. The machine stalled, "+
		"or steps are too slow for this --duration.", len(late), display.Plural(len(trials), "trial"),
		r.Method.Duration, display.Nanoseconds(float64(worst.took())), worst.plugin, worst.cell.Title())
}

// Starved reports whether some worker of a trial took under a twentieth of the mean number of steps. With 64 workers
// and 640,000 steps, that is a worker with fewer than 500. It reports false for a trial that is too short for every
// worker to have had turns, or whose steps are so slow that it overran.
func (r *Run) Starved(cell *Cell, trial Trial) bool {
	mean := trial.Steps / int64(cell.Workers)
	canTell := trial.Elapsed >= 90*time.Millisecond && mean >= 100 && !r.overran(timed{Trial: trial, cell: cell})
	return canTell && trial.FewestSteps < mean/20
}
