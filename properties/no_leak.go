package properties

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
)

var noLeak = &guarantee{
	name:      "no-leak",
	statement: "users and nodes that have left hold no memory",
	lacking:   needsInspecting,
}

var cleanClose = &guarantee{
	name:      "clean-close",
	statement: "closing leaves no goroutine",
	lacking:   needsInspecting,
}

func needsInspecting(offer replay.Declaration) string {
	return cmp.Or(needs(replay.Inspecting)(offer), needsWrites(offer))
}

const (
	// A leak grows the heap in every wave. A table that grows once, or some
	// other work in the process, does not.
	waves = 5
	// leakedBytes is less than a name alone takes to keep.
	leakedBytes = 12

	lingerLooks = 50 // within the trial's patience
)

func (t *trial) churn(tape []op.Op, repeat int) error {
	repeat = max(repeat, 1)
	rehearsal := t.model.Clone()
	refuses := slices.ContainsFunc(tape, func(o op.Op) bool { return !rehearsal.Accepts(&o) })
	var settle []op.Op // so that any deferred cleaning falls due
	if t.scenario.Setup.VirtualClock {
		settle = generate.Settle(t.offer.Promise)
	}
	heap := make([]int64, waves+1)
	for wave := range heap {
		if wave > 0 {
			// The model gets the old names: it may share the heap, and it keeps them.
			t.playOwned([][]op.Op{tape}, repeat)
			t.playOwned([][]op.Op{settle}, 1)
			if err := t.wave(append(renamed(tape, wave, repeat), settle...), refuses); err != nil {
				return err
			}
		}
		inspection, err := t.subject.Inspect(t.ctx)
		if err != nil {
			return err
		}
		if heap[wave] = inspection.HeapBytes; wave > 0 && heap[wave]-heap[wave-1] <= leakedBytes*int64(repeat) {
			t.fails(noLeak, true)
			return nil
		}
	}
	if t.fails(noLeak, false) {
		t.violate(noLeak, fmt.Sprintf("the heap, over %d such waves", waves), "no steady growth",
			fmt.Sprintf("growth in each, of %d bytes for each new set of names", (heap[waves]-heap[1])/int64((waves-1)*repeat)))
	}
	return nil
}

func (t *trial) wave(ops []op.Op, refuses bool) error {
	if !refuses {
		return t.apply(op.Compile(ops), ops[0].Code)
	}
	_, err := t.record(ops)
	return err
}

func renamed(tape []op.Op, wave, repeat int) (ops []op.Op) {
	for n := range repeat {
		suffix := fmt.Sprintf("-%d-%06d", wave, n)
		for _, o := range tape {
			if o.Name += suffix; o.Node != nil {
				o.Node = new(*o.Node)
				o.Node.ID, o.Node.Host, o.Node.Rack = o.Node.ID+suffix, o.Node.Host+suffix, o.Node.Rack+suffix
			}
			ops = append(ops, o)
		}
	}
	return ops
}

// close gives goroutines that are on their way out time to go.
func (t *trial) close() error {
	err := t.subject.Close(t.ctx)
	for look := 1; err == nil; look++ {
		var left replay.Inspection
		if left, err = t.subject.Inspect(t.ctx); err == nil && (len(left.Goroutines) == 0 || look == lingerLooks) {
			if t.fails(cleanClose, len(left.Goroutines) == 0) {
				t.violate(cleanClose, "the goroutines after closing", "none", "some still there, in "+count(len(left.Goroutines), "place")).
					dump = strings.Join(left.Goroutines, "\n\n")
			}
			return nil
		}
		time.Sleep(t.patience / lingerLooks)
	}
	return err
}
