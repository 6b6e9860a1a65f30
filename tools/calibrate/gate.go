package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/results/gate"
)

// flaw is a loss to plant, whose size depends on the processor.
type flaw struct {
	kind gate.Kind
	// loss is the loss that is wanted.
	loss      float64
	tolerance float64
	// amount is the size of the flaw to try first.
	amount float64
	builds func(amount float64) (before, after string)
}

// dearer makes each step take that fraction longer.
func (l *lab) dearer(by float64) flaw {
	return flaw{
		kind: gate.StepCost, loss: 1 - 1/(1+by), tolerance: by / 15, amount: 300 * by,
		builds: func(spin float64) (string, string) { return l.planted(), l.planted(fmt.Sprintf("spin=%.0f", spin)) },
	}
}

func (l *lab) dearerStep() error { return l.catch(l.dearer(0.10)) }

// contendedLock has both builds do the same long work, which the new one
// sometimes does under a lock. So a lone worker hardly notices.
func (l *lab) contendedLock() error {
	return l.catch(flaw{
		kind: gate.Contention, loss: 0.30, tolerance: 0.025, amount: 0.25,
		builds: func(share float64) (string, string) {
			return l.planted("spin=600"), l.planted("spin=600", fmt.Sprintf("locked=%.3f", share))
		},
	})
}

func (l *lab) gate(args ...string) (*gate.Result, error) {
	store, err := l.store(append([]string{"gate"}, args...)...)
	if err != nil {
		return nil, err
	}
	return gate.Judge(store.Run), nil
}

// plantedWorkload is the only stock workload of the gate that reads limits, and the losses are planted in those
// reads.
const plantedWorkload = "heartbeat"

func measure(r *gate.Result, kind gate.Kind) gate.Measure {
	isWanted := func(m gate.Measure) bool { return m.Kind == kind && m.Workload == plantedWorkload }
	return r.Measures[slices.IndexFunc(r.Measures, isWanted)]
}

// onlyAt returns the flags with which one measure has a threshold and the other
// passes at once. At a threshold that equals the loss, a gate uses all its budget.
func onlyAt(kind gate.Kind, threshold float64) []string {
	own, other := "--threshold", "--contention-threshold"
	if kind == gate.Contention {
		own, other = other, own
	}
	return []string{own, fmt.Sprintf("%.2f%%", 100*threshold), other, "99%", "--workload", plantedWorkload}
}

// tune adjusts the amount until the loss is the one wanted.
func (l *lab) tune(f flaw) (before, after string, err error) {
	const tries = 8
	for range tries {
		before, after = f.builds(f.amount)
		r, err := l.gate(append(onlyAt(f.kind, f.loss), before, after, "--budget", "20s")...)
		if err != nil {
			return "", "", err
		}
		m := measure(r, f.kind)
		fmt.Printf("  %s loses %.1f%% over %d rounds, and %.1f%% is wanted\n", after, 100*m.Loss, m.Rounds, 100*f.loss)
		if math.Abs(m.Loss-f.loss) <= f.tolerance {
			return before, after, nil
		}
		// The loss can grow faster than the amount, so a full correction would overshoot.
		f.amount *= math.Pow(f.loss/max(m.Loss, f.loss/4), 0.7)
	}
	return "", "", errors.New("this machine is too unsteady to plant that loss")
}

func (l *lab) catch(f flaw) error {
	before, after, err := l.tune(f)
	if err != nil {
		return err
	}
	return l.repeat(l.repetitions, before, after)
}

func (l *lab) againstItself() error { return l.repeat(2*l.repetitions, "sharded", "sharded") }

// repeat runs the gate with its default flags, and counts the outcomes.
func (l *lab) repeat(n int, before, after string) error {
	outcomes := map[gate.Outcome]int{}
	var seconds []float64
	for range n {
		r, err := l.gate(before, after)
		if err != nil {
			return err
		}
		outcomes[r.Outcome]++
		seconds = append(seconds, r.Seconds)
		fmt.Printf("  %s after %.0f s", r.Outcome, r.Seconds)
		for _, kind := range []gate.Kind{gate.StepCost, gate.Contention} {
			m := measure(r, kind)
			fmt.Printf("; %s %+.1f%% in %d rounds, %s", kind, 100*m.Loss, m.Rounds, m.Outcome)
		}
		fmt.Println()
	}
	fmt.Printf("  of %d: %d fail, %d pass, %d inconclusive; the median took %.0f s\n",
		n, outcomes[gate.Failed], outcomes[gate.Passed], outcomes[gate.Undecided], median(seconds))
	return nil
}

// resolution gives each measure the whole budget, and no loss to find. A loss
// of half the interval's width would be told from none about every other time.
func (l *lab) resolution() error {
	for _, kind := range []gate.Kind{gate.StepCost, gate.Contention} {
		r, err := l.gate(append(onlyAt(kind, 0), "sharded", "sharded", "--budget", "1m")...)
		if err != nil {
			return err
		}
		m := measure(r, kind)
		if m.Interval == nil {
			return errors.New(r.Reason)
		}
		fmt.Printf("  %s: %.0f s and %d rounds resolve %.2f%%\n",
			kind, r.Seconds, m.Rounds, 100*(m.Interval[1]-m.Interval[0])/2)
	}
	return nil
}
