package engine

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// Reading is an answer that follows from a limit, and the state in which it was given.
type Reading struct {
	Answer
	Settings capacity.Queue
	Weight   float32
	Used     capacity.Resource
	// Exact is the model's limit, from which the right answer follows.
	Exact capacity.Resource
	// Settled is set if the subject's limit must be exact by now.
	Settled bool
	// Awaited is set if the limit is settled because the deadline has passed on the real clock.
	Awaited bool
	// Earlier holds the limits that were read before this one, since the last write.
	Earlier []*Reading

	// moved is set if the model's limit differs from that of the previous reading, and bound if the user has
	// reached it.
	moved, bound bool
}

type limitKey struct {
	code            op.Code
	queue           int
	user, partition string
	mode            capacity.Mode
	settled         bool
}

func (p *Playback) showReading(answer Answer) {
	o, m := answer.Op, p.Model.Users(answer.Queue)
	answer.AfterLoad = p.afterLoad
	r := &Reading{
		Answer: answer, Settings: m.Queue(), Weight: m.Weight(o.Name), Used: m.Used(o.Name, o.Partition),
		Exact: answer.Want.Amount, Settled: p.settled(o.Queue), Awaited: p.awaited, Earlier: p.inThisState,
	}
	if !r.IsLimit() {
		r.Exact = m.Limit(o.Name, o.Partition, capacity.ActiveUsers, o.Mode)
	}
	key := limitKey{o.Code, o.Queue, o.Name, o.Partition, o.Mode, r.Settled}
	r.moved = p.lastRead[key] != nil && p.lastRead[key].Exact != r.Exact
	r.bound = !r.Exact.IsZero() && r.Settings.Calculator.Compare(r.Total(), r.Used, r.Exact) >= 0
	p.lastRead[key] = r

	show(p, r, func(g *Guarantee) func(Judge, *Reading) { return g.OnReading })
	if r.IsLimit() {
		p.inThisState = append(p.inThisState, r)
	}
}

// IsLimit reports whether the answer is the limit itself, and not a headroom or a decision.
func (r *Reading) IsLimit() bool { return r.Code == op.ActiveLimit || r.Code == op.AllLimit }

// Scope returns the scope of the limit.
func (r *Reading) Scope() capacity.Scope {
	if r.Code == op.AllLimit {
		return capacity.AllUsers
	}
	return capacity.ActiveUsers
}

// Total returns the size of the partition.
func (r *Reading) Total() capacity.Resource { return r.Settings.Partitions[r.Partition].Total }

// Tolerance is the relative error that a judge allows, because settings are kept as float32.
const Tolerance = 1e-6

// Part returns an amount as a fraction of the partition, in the resource that
// the calculator goes by.
func (r *Reading) Part(amount capacity.Resource) float64 {
	return r.AdjustedPart(amount, func(float64) float64 { return 0 })
}

// AdjustedPart is like Part, but first adds the result of adjust to each resource. The argument of adjust is the
// minimum allocation of that resource, which is the unit that limits are rounded to.
func (r *Reading) AdjustedPart(amount capacity.Resource, adjust func(step float64) float64) (largest float64) {
	for i := range capacity.Dimensions {
		counted := i == 0 || r.Settings.Calculator == capacity.DominantCalculator
		if whole := r.Total().At(i); whole > 0 && counted {
			step := float64(max(r.Settings.MinAllocation.At(i), 1))
			largest = max(largest, (float64(amount.At(i))+adjust(step))/float64(whole))
		}
	}
	return largest
}

// Guaranteed returns the queue's guarantee, or one minimum allocation if that is larger.
func (r *Reading) Guaranteed() capacity.Resource {
	return r.Settings.Calculator.Max(r.Total(), r.Settings.Partitions[r.Partition].Min, r.Settings.MinAllocation)
}

// Cap returns the most that a user of weight 1 may have, as a fraction of the partition.
func (r *Reading) Cap() float64 {
	switch quota := r.Settings.Partitions[r.Partition]; {
	case r.Mode == capacity.IgnoreExclusivity:
		return r.Part(quota.Total)
	case r.Settings.Factor == capacity.NoFactor || quota.Min.IsZero():
		return r.Part(quota.Max.RoundDown(r.Settings.MinAllocation))
	}
	return r.Part(r.Guaranteed().Scale(float64(r.Settings.Factor)))
}

// Percent puts a fraction of the partition in words.
func Percent(part float64) string { return fmt.Sprintf("%.7g%% of the partition", 100*part) }

// InWords describes the limit that the subject gave.
func (r *Reading) InWords() string {
	return fmt.Sprintf("%v, which is %s", r.Got.Amount, Percent(r.Part(r.Got.Amount)))
}
