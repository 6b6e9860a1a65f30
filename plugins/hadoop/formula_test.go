//go:build hadoop

package hadoop_test

import (
	"flag"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

var states = flag.Int("states", 20_000, "how many states TestFormulaAgreesWithHadoop generates")

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// state is a queue with one partition, and the operations that fill it.
type state struct {
	queue capacity.Queue
	users []string
	ops   []op.Op
}

func randomState(random *rand.Rand, dimensions int) state {
	var step, total capacity.Resource
	nodes := 1 + random.Int64N(oneOf[int64](random, 4, 100, 20_000))
	for i, perNode := range []int64{1024 * (1 + random.Int64N(512)), 1 + random.Int64N(96), 1 + random.Int64N(8), 1 + random.Int64N(4)}[:dimensions] {
		total = total.With(i, nodes*perNode)
	}
	step.MemoryMB, step.VCores = oneOf[int64](random, 1, 128, 512, 1000, 1024, 2048), oneOf[int64](random, 1, 1, 2)
	part := func(of capacity.Resource, most float64) capacity.Resource {
		fraction := most * oneOf(random, 0, 1, random.Float64(), random.Float64(), float64(random.IntN(11))/10)
		if amount := of.Scale(fraction); random.IntN(2) == 0 {
			return amount
		}
		for i := range dimensions {
			of = of.With(i, int64(float64(of.At(i))*fraction*random.Float64()))
		}
		return of
	}
	maximum := oneOf(random, total, total, part(total, 1))
	s := state{queue: capacity.Queue{
		Calculator: oneOf(random, capacity.DefaultCalculator, capacity.DominantCalculator), MinAllocation: step,
		MULP:       oneOf(random, 0, 1, 10, 25, 33.3, 50, 100, 100*random.Float32()),
		Factor:     oneOf(random, capacity.NoFactor, 0, 0.5, 1, 1, 2, 10, 4*random.Float32()),
		Weights:    map[string]float32{},
		Partitions: map[string]capacity.Partition{"": {Total: total, Min: part(maximum, 1), Max: maximum}},
	}}
	for i, n := 0, 1+random.IntN(8); i < n; i++ {
		name, used := fmt.Sprint("user", i), part(total, 1.5/float64(n))
		s.users, s.queue.Weights[name] = append(s.users, name), oneOf(random, 1, 1, 1, 0, 0.1, 0.5, 2, 3*random.Float32())
		s.ops = append(s.ops, op.Op{Code: op.Submit, Name: name}, op.Op{Code: op.Start, Name: name},
			op.Op{Code: op.Allocate, Name: name, Amount: oneOf(random, used, used.RoundDown(step))})
		if random.IntN(3) > 0 {
			s.ops = append(s.ops, op.Op{Code: op.Ask, Name: name})
		}
	}
	for _, code := range []op.Code{op.ActiveLimit, op.AllLimit} {
		for _, mode := range []capacity.Mode{capacity.RespectExclusivity, capacity.IgnoreExclusivity} {
			s.ops = append(s.ops, op.Op{Code: code, Mode: mode, Name: oneOf(random, s.users...)})
		}
	}
	return s
}

// float32Sums returns what a running float32 sum of the terms gives, in every order.
func float32Sums(terms []int64) map[float32]bool {
	bySubset := make([]map[float32]bool, 1<<len(terms))
	bySubset[0] = map[float32]bool{0: true}
	for subset := uint(1); subset < uint(len(bySubset)); subset++ {
		bySubset[subset] = map[float32]bool{}
		for rest := subset; rest != 0; rest &= rest - 1 {
			last := bits.TrailingZeros(rest)
			for sum := range bySubset[subset&^(1<<last)] {
				bySubset[subset][sum+float32(terms[last])] = true
			}
		}
	}
	return bySubset[len(bySubset)-1]
}

// explainedByOrder reports whether the formula gives the limit once the usage
// ratio and the weights are summed in float32, in some order.
func explainedByOrder(m *model.UsersManager, read op.Op, limit capacity.Resource) bool {
	rule, scope := new(m.Queue()).Rule(""), capacity.Scope(read.Code-op.ActiveLimit)
	var shares, weights []int64
	for _, user := range m.Users() {
		if shares = append(shares, rule.Share(user.Used[""])); user.Asking > 0 || scope == capacity.AllUsers {
			weights = append(weights, capacity.WeightUnits(user.Weight))
		}
	}
	usage, _ := m.Totals("")
	for ratio := range float32Sums(shares) {
		for weight := range float32Sums(weights) {
			usage.Shares = capacity.Sum{}.Add(int64(ratio))
			sum := capacity.Sum{}.Add(int64(weight))
			if rule.Limit(rule.Base(&usage, &capacity.Weights{All: sum, Active: sum}, scope, read.Mode), m.Weight(read.Name)) == limit {
				return true
			}
		}
	}
	return false
}

func TestFormulaAgreesWithHadoop(t *testing.T) {
	t.Parallel()
	const batch = 100 // This many states are opened together, each as a queue.
	p, random := start(t, ":refresh=force"), rand.New(rand.NewPCG(1, 0))
	var limits, byOrder, unexplained int
	var widest float64 // This is the largest difference that order caused, as a share of the partition.
	for range *states / batch {
		var setup replay.Setup
		var ops []op.Op
		var models []*model.UsersManager
		var reference op.Player
		for queue, dimensions := 0, oneOf(random, 2, 2, 3, 4); queue < batch; queue++ {
			s := randomState(random, dimensions)
			setup.Queues, models = append(setup.Queues, s.queue), append(models, model.NewUsersManager(s.queue))
			reference.Managers = append(reference.Managers, models[queue])
			for _, o := range s.ops {
				o.Queue = queue
				ops = append(ops, o)
			}
		}
		program := op.Compile(ops)
		for i, got := range play(t, p, setup, ops) {
			o, want := ops[i], reference.Result(program, &program.Tapes[0][i])
			if !o.Code.Writes() {
				limits++
			}
			switch {
			case got.Equal(&want):
			case explainedByOrder(models[o.Queue], o, got.Amount):
				byOrder++
				total, gap := setup.Queues[o.Queue].Partitions[""].Total, got.Amount.Sub(want.Amount)
				widest = max(widest, math.Abs(float64(gap.MemoryMB))/float64(total.MemoryMB))
			default:
				t.Errorf("%v of %s in mode %v: Hadoop has %v and the formula %v\n%+v\n%+v",
					o.Code, o.Name, o.Mode, got.Amount, want.Amount, setup.Queues[o.Queue], models[o.Queue].Users())
				if unexplained++; unexplained == 5 {
					t.FailNow()
				}
			}
		}
	}
	t.Logf("of %d limits, %d differ by the order of float32 sums alone, by at most %.2f%% of the partition's memory, and %d otherwise",
		limits, byOrder, 100*widest, unexplained)
}
