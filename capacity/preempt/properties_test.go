package preempt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"github.com/leanovate/gopter/prop"

	"github.com/headroom/headroom/capacity"
)

// randomState has mixed sizes, weights and masters, and a queue that may be
// above its guarantee. Vcores follow memory unless skewed is set.
func randomState(seed uint64, skewed bool) State {
	random := rand.New(rand.NewPCG(seed, 0))
	size := func() capacity.Resource {
		r := gb(1 + random.IntN(3)*random.IntN(3))
		if skewed {
			r.VCores = 1 + random.Int64N(4)
		}
		return r
	}
	s := State{Free: gb(random.IntN(2) * random.IntN(8)), Queue: &capacity.Queue{
		Calculator: capacity.Calculator(random.IntN(2)), MinAllocation: gb(1), Weights: map[string]float32{},
		MULP: float32(5 + random.IntN(40)), Factor: []float32{0.25, 1, 3, capacity.NoFactor}[random.IntN(4)],
		Partitions: map[string]capacity.Partition{"": {Total: gb(1000), Min: gb(10 + random.IntN(90)), Max: gb(1000)}},
	}}
	ids := random.Perm(200)
	for i := range 2 + random.IntN(4) {
		u := User{Name: fmt.Sprint(i), Request: size(), Pending: random.IntN(30)}
		s.Queue.Weights[u.Name] = []float32{0.5, 1, 1, 2}[random.IntN(4)]
		for range random.IntN(7) * random.IntN(7) {
			u.Containers, ids = append(u.Containers, Container{int64(ids[0]), size(), random.IntN(10) == 0}), ids[1:]
		}
		s.Users = append(s.Users, u)
	}
	setLimits(s)
	return s
}

// minimum is a user's weighted minimum in MB, worked out apart from the planner.
func minimum(s State, u User) int64 {
	size := s.Free.MemoryMB
	for _, each := range s.Users {
		size += held(each).MemoryMB
	}
	size = max(size, s.Queue.Partitions[""].Min.MemoryMB)
	return int64(float64(size) * float64(s.Queue.MULP) * float64(s.Queue.Weight(u.Name)) / 100)
}

func TestProperties(t *testing.T) {
	parameters := gopter.DefaultTestParametersWithSeed(1)
	parameters.MinSuccessfulTests, parameters.MaxDiscardRatio = 500, 10
	properties := gopter.NewProperties(parameters)
	// check discards the states with nothing to preempt, so no property holds vacuously.
	check := func(name string, policy Policy, skewed bool, holds func(before, after State, plan Outcome) bool) {
		preempts := func(seed uint64) bool { return len(Plan(policy, randomState(seed, skewed)).Kill) > 0 }
		properties.Property(fmt.Sprintf("%v: %s", policy, name), prop.ForAllNoShrink(func(seed uint64) bool {
			s := randomState(seed, skewed)
			plan := Plan(policy, s)
			return holds(s, apply(s, plan), plan)
		}, gen.UInt64().SuchThat(preempts)))
	}
	eachUser := func(holds func(s State, u User, before, after int64) bool) func(State, State, Outcome) bool {
		return func(before, after State, _ Outcome) bool {
			for i, u := range before.Users {
				if !holds(before, u, held(u).MemoryMB, held(after.Users[i]).MemoryMB) {
					return false
				}
			}
			return true
		}
	}

	check("only an asking user gains, and up to its minimum", Minimum, false, eachUser(func(s State, u User, before, after int64) bool {
		return after <= before || after <= minimum(s, u) && after-before <= int64(u.Pending)*u.Request.MemoryMB
	}))
	check("only a user above its minimum loses", Minimum, false, eachUser(func(s State, u User, before, after int64) bool {
		return after >= before || before > minimum(s, u)
	}))
	check("nobody is taken below its minimum", Minimum, false, eachUser(func(s State, u User, before, after int64) bool {
		return after >= min(before, minimum(s, u))
	}))
	check("gains end at the limit, and victims stay above it", Balance, true, func(before, after State, plan Outcome) bool {
		for i, u := range after.Users {
			above := before.Queue.Calculator.Compare(gb(1000), held(u), u.Limit) > 0
			if lost := held(u).MemoryMB < held(before.Users[i]).MemoryMB; lost && !above || plan.Gains[i] > 0 && above {
				return false
			}
		}
		return true
	})
	check("of two like containers of one user, the newer goes first", Minimum, true, func(before, _ State, plan Outcome) bool {
		for _, u := range before.Users {
			for _, killed := range u.Containers {
				if slices.Contains(plan.Kill, killed) && slices.ContainsFunc(u.Containers, func(c Container) bool {
					return c.ID > killed.ID && c.Size == killed.Size && !c.Master && !slices.Contains(plan.Kill, c)
				}) {
					return false
				}
			}
		}
		return true
	})
	for _, policy := range []Policy{Minimum, Balance} {
		check("the gains fit, and need every kill; no master dies", policy, true, func(before, after State, plan Outcome) bool {
			p := planner{State: before}
			left := p.counted(after.Free)
			return capacity.Resource{}.Fits(left) && !slices.ContainsFunc(plan.Kill, func(c Container) bool { return c.Master || p.counted(c.Size).Fits(left) })
		})
		check("once applied, nothing is left to preempt", policy, true, func(before, after State, plan Outcome) bool {
			onlyKilled := apply(before, Outcome{Kill: plan.Kill})
			return Plan(policy, after).Kill == nil && Plan(policy, onlyKilled).Kill == nil
		})
	}
	properties.TestingRun(t)
}
