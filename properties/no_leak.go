package properties

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "no-leak",
	Statement: "users and nodes that have left hold no memory",
	Rank:      190,
	Lacking:   engine.NeedsInspecting,
	Searches:  engine.Searches{generate.DepartingUsers, generate.DepartingNodes},
	Fault:     "resurrected-user",
	Takes:     engine.Steps{script.Churn: weighChurn},
})

const (
	// A leak grows the heap in every wave. A table that grows once, or some
	// other work in the process, does not.
	waves = 5
	// A wave must grow the heap by more than leakedBytes for each set of new names to count as leaking. Keeping
	// even one name takes more than that.
	leakedBytes = 12
)

func weighChurn(j engine.Judge, step script.Step) error {
	tape, repeat := step.Workers[0], max(step.Repeat, 1)
	rehearsal := j.Model.Clone()
	refuses := slices.ContainsFunc(tape, func(o op.Op) bool { return !rehearsal.Accepts(&o) })
	// Each wave ends by advancing the clock past the deadline, so that any deferred cleaning is done.
	var settle []op.Op
	if j.Script.Setup.VirtualClock {
		settle = generate.Settle(j.Offer.Promise)
	}
	heap := make([]int64, waves+1)
	for wave := range heap {
		if wave > 0 {
			// The model plays the tape with its original names. It keeps every name that it sees, and it may share
			// a heap with the subject, so new names would look like a leak.
			j.PlayOwned([][]op.Op{tape}, repeat)
			j.PlayOwned([][]op.Op{settle}, 1)
			if err := playWave(j, append(renamed(tape, wave, repeat), settle...), refuses); err != nil {
				return err
			}
		}
		inspection, err := j.Subject.Inspect(j.Context)
		if err != nil {
			return err
		}
		heap[wave] = inspection.HeapBytes
		if wave > 0 && heap[wave]-heap[wave-1] <= leakedBytes*int64(repeat) {
			j.Fails(true)
			return nil
		}
	}
	if j.Fails(false) {
		j.Violate(fmt.Sprintf("the heap, over %d such waves", waves), "no steady growth",
			fmt.Sprintf("growth in each, of %d bytes for each new set of names",
				(heap[waves]-heap[1])/int64((waves-1)*repeat)))
	}
	return nil
}

func playWave(j engine.Judge, ops []op.Op, refuses bool) error {
	if !refuses {
		return j.Apply(op.Compile(ops))
	}
	_, err := j.Record(ops)
	return err
}

func renamed(tape []op.Op, wave, repeat int) (ops []op.Op) {
	for n := range repeat {
		suffix := fmt.Sprintf("-%d-%06d", wave, n)
		for _, o := range tape {
			o.Name += suffix
			if o.Node != nil {
				o.Node = new(*o.Node)
				o.Node.ID, o.Node.Host, o.Node.Rack = o.Node.ID+suffix, o.Node.Host+suffix, o.Node.Rack+suffix
			}
			ops = append(ops, o)
		}
	}
	return ops
}
