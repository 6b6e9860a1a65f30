package script

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

func containers(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

// busy returns a script of 60 allocations for 6 users, of which the last 30 are made by 3 workers at once.
func busy() *Script {
	var ops []op.Op
	for i := range 60 {
		ops = append(ops, op.Op{Code: op.Allocate, Name: fmt.Sprint("user", i%6), Amount: containers(int64(1 + i%4))})
	}
	all := containers(1000)
	queue := capacity.Queue{
		MinAllocation: containers(1), MULP: 25, Factor: 2,
		Partitions: map[string]capacity.Partition{"": {Total: all, Min: all, Max: all}},
	}
	together := Step{Kind: Watch, Workers: slices.Collect(slices.Chunk(ops[30:], 10))}
	return &Script{replay.Setup{Queues: []capacity.Queue{queue}}, append(Calls(ops[:30]...), together)}
}

func allocated(s *Script) (total int64) {
	for o := range s.Ops {
		total += o.Amount.MemoryMB
	}
	return total
}

// failingIf makes the function that Shrink tries its variants with.
func failingIf(fails func(*Script) bool) func(*Script) *Script {
	return func(s *Script) *Script {
		if fails(s) {
			return s
		}
		return nil
	}
}

func never() bool { return false }

func TestAFaultOfTheTotalShrinksToOneCall(t *testing.T) {
	overTwenty := func(s *Script) bool { return allocated(s) > containers(20).MemoryMB }
	shrunk := Shrink(busy(), failingIf(overTwenty), never)
	if shrunk.Len() != 1 || !overTwenty(shrunk) {
		t.Errorf("it shrank to %d operations that allocate %d MiB", shrunk.Len(), allocated(shrunk))
	}
}

func TestARaceShrinksToTwoWorkers(t *testing.T) {
	races := func(s *Script) bool {
		return slices.ContainsFunc(s.Steps, func(step Step) bool {
			return len(slices.DeleteFunc(slices.Clone(step.Workers), func(tape []op.Op) bool { return len(tape) == 0 })) > 1
		})
	}
	shrunk := Shrink(busy(), failingIf(races), never)
	if len(shrunk.Steps) != 1 || len(slices.Collect(shrunk.Ops)) != 2 || !races(shrunk) {
		t.Errorf("it shrank to %+v", shrunk.Steps)
	}
}

func TestShrinkingLeavesTheOriginalAlone(t *testing.T) {
	original := busy()
	original.Steps = original.Steps[:few/2]
	want, _ := json.Marshal(original)
	Shrink(original, failingIf(func(s *Script) bool { return s.Len() == original.Len() }), never)
	got, err := json.Marshal(original)
	if err != nil || string(got) != string(want) {
		t.Errorf("%v: the script is now %s", err, got)
	}
}

func TestShrinkingEndsWhenItsTimeIsSpent(t *testing.T) {
	const allowed = 5
	tries := 0
	Shrink(busy(), func(*Script) *Script {
		tries++
		return nil
	}, func() bool { return tries >= allowed })
	if tries != allowed {
		t.Errorf("it tried %d variants", tries)
	}
}
