package loadgen

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// Load is a workload at one size, ready for any number of trials.
type Load struct {
	Setup       replay.Setup
	Populate    *op.Program // It is applied once, before the tapes.
	Tapes       *op.Program // They are valid under any interleaving, and can be played in a loop.
	SampleEvery int         // On average, one step in this many is timed.
	Notes       []string
	// Futile is set if the load places containers, and the queues admit none.
	Futile bool

	probes []user // These users are drawn as the tapes draw theirs, to see whether the limits bind.
}

// probeCount is how many users are drawn to see whether the limits bind.
const probeCount = 256

// Build makes the load of one size, which must be one that [Workload.Sizes] returns. The same seed and size give the
// same load.
func (w *Workload) Build(size Size, seed uint64) *Load {
	random := rand.New(rand.NewPCG(seed, 0))
	start := newStartState(w, size, random)
	load := &Load{SampleEvery: w.sample, Notes: slices.Clone(w.leftOut)}
	load.Setup.Paired = w.Places()
	load.Setup.Cluster.MaxAllocation = gib(2048)
	for _, leaf := range start.leaves {
		load.Setup.Queues = append(load.Setup.Queues, leaf.Queue)
	}

	populate := op.NewBuilder()
	var tape op.Tape
	start.populate(random, func(o op.Op) { tape = append(tape, populate.Pack(&o)) })
	tape[len(tape)-1].Ends = 1
	populate.Tapes = []op.Tape{tape}

	tapes := op.NewBuilder()
	for worker := range size.Workers {
		tapes.Tapes = append(tapes.Tapes, start.writeTape(worker, seed, tapes))
	}
	if w.Places() {
		tapes.Slots = max(w.running/size.Workers, 1)
	}
	// The programs are copied so that the builders' indexes can be collected as garbage.
	load.Populate, load.Tapes = new(populate.Program), new(tapes.Program)

	if size.Users > 0 && !w.accountsOnly { // With no applications no user is active, so limits say nothing.
		draw := start.newWriter(size.Workers, seed)
		for range probeCount {
			load.probes = append(load.probes, draw.drawUser())
		}
		if load.limitIsFixed() {
			load.Notes = append(load.Notes, "MULP or a cap decides every limit at this size, "+
				"so limits hardly move and staleness cannot show")
		}
	}
	if w.Places() && !load.canPlace() {
		load.Futile = true
		load.Notes = append(load.Notes, "nothing was measured, since at this size the limits, "+
			"the maxima or the nodes refuse every container")
	}
	return load
}

// limitIsFixed reports whether MULP or a cap, and not the even share, decides the limit of every probed user at the
// start.
func (l *Load) limitIsFixed() bool {
	state, seen := l.StateAt(nil), map[int]bool{}
	for _, u := range l.probes {
		if seen[u.queue] {
			continue
		}
		seen[u.queue] = true
		queue := l.Setup.Queues[u.queue]
		total := queue.Partitions[capacity.DefaultPartition].Total
		usage, weights := state.managers[u.queue].Totals(capacity.DefaultPartition)
		terms := queue.Rule(capacity.DefaultPartition).Terms(&usage, &weights, capacity.ActiveUsers,
			capacity.RespectExclusivity)
		aboveFloor := queue.Calculator.Compare(total, terms.EvenShare, terms.Floor) > 0
		belowCap := queue.Calculator.Compare(total, terms.EvenShare, terms.Cap) < 0
		if aboveFloor && belowCap {
			return false
		}
	}
	return true
}

// canPlace reports whether the model would place one of the first containers
// on the tapes, at the start. If it places none, the state never changes.
func (l *Load) canPlace() bool {
	const tries = 200
	state, tried := l.StateAt(nil), 0
	for _, tape := range l.Tapes.Tapes {
		for _, o := range tape {
			if !o.Code.Places() {
				continue
			}
			container := l.Tapes.Containers[o.Arg]
			amount, node := l.Tapes.Amounts[container.Amount], state.nodes.Node(l.Tapes.Names[container.Node])
			if o.Code == op.PlaceBest {
				node = state.nodes.Best(capacity.LeastAllocated, 1)[0]
			}
			if node.Allocated.Add(amount).Fits(node.Total) {
				decision, _ := state.managers[o.Queue].TryAllocate(l.Tapes.Names[o.Name], capacity.DefaultPartition, amount,
					capacity.RespectExclusivity)
				if decision == capacity.Granted {
					return true
				}
			}
			if tried++; tried == tries {
				return false
			}
		}
	}
	return false
}

// Needs names something that the load needs and a subject lacks. It returns "" if there is nothing.
func (l *Load) Needs(subject replay.Declaration) string {
	subject = subject.Under(l.Setup)
	usesBranch2 := func(q capacity.Queue) bool { return q.Formula == capacity.Branch2 }
	if !subject.Has(replay.Branch2) && slices.ContainsFunc(l.Setup.Queues, usesBranch2) {
		return replay.Branch2
	}
	return cmp.Or(subject.Missing(l.Populate), subject.Missing(l.Tapes))
}

// UsersTouched counts the different users that the measured steps named. It finds those steps by going back along each
// tape from where its worker stopped.
func (l *Load) UsersTouched(workers []replay.Progress) (count int) {
	touched := make([]bool, len(l.Tapes.Names))
	for i, w := range workers {
		tape, steps := l.Tapes.Tapes[i], w.Steps
		for back := 1; back <= len(tape); back++ {
			o := tape[(w.Position-back+len(tape))%len(tape)]
			if o.Ends != 0 {
				if steps--; steps < 0 {
					break
				}
			}
			if o.Code.Spec().About == op.AUser && !touched[o.Name] {
				touched[o.Name] = true
				count++
			}
		}
	}
	return count
}

// Digest identifies the work: the queues, the starting state and the tapes.
func (l *Load) Digest() string {
	hash := fnv.New64a()
	// A hash takes any write, and these types always encode.
	encoder := json.NewEncoder(hash)
	_ = encoder.Encode(l.Setup)
	var data []byte
	for _, program := range []*op.Program{l.Populate, l.Tapes} {
		_ = encoder.Encode(program.Amounts)
		if program.Slots > 0 {
			_, _ = encoder.Encode(program.Containers), encoder.Encode(program.Slots)
		}
		for _, tape := range program.Tapes {
			data = tape.Append(data[:0])
			_, _ = hash.Write(data)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
