package properties

import (
	"fmt"
	"hash/fnv"
	"math/rand"
	"slices"
	"time"

	"github.com/leanovate/gopter"

	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/scenario"
)

// search is one generator's part in a round.
type search struct {
	name      string // seeds its scenarios, so that adding a search changes no other
	generator generate.Generator
	scenarios int // growing in size
	// aims are the guarantees that it presses. It runs while one is open, and
	// none of them can hold if it is cut short.
	aims []*guarantee
}

func aims(guarantees ...*guarantee) []*guarantee { return guarantees }

// searches puts the sequential ones first, as they shrink best.
var searches = []search{
	{"user-commands", generate.UserCommands, 80, aims(usersModel, minimumShare, factorCap, weightOrder, convergence, boundedStaleness, exactDecisions)},
	{"node-commands", generate.NodeCommands, 50, aims(nodeIndexes, nodeCapacity, maxAllocation, nodeViews)},
	{"near-a-decision", generate.NearADecision, 70, aims(exactDecisions, boundedStaleness)},
	{"near-a-switch", generate.NearASwitch, 30, aims(exactDecisions, boundedStaleness)},
	{"drift", generate.Drift, 30, aims(boundedStaleness, convergence)},
	{"trickle", generate.Trickle, 4, aims(convergence)},
	{"greedy", generate.Greedy, 4, aims(greedyFill)},
	{"many-users", generate.ManyUsers, 1, aims(usersModel, convergence)},
	{"many-nodes", generate.ManyNodes, 1, aims(nodeIndexes, nodeCapacity, maxAllocation, nodeViews)},
	{"long-history", generate.LongHistory, 1, aims(usersModel, convergence)},
	{"departing-users", generate.DepartingUsers, 1, aims(noLeak)},
	{"departing-nodes", generate.DepartingNodes, 1, aims(noLeak)},
	{"closing", generate.Closing, 2, aims(cleanClose)},
	{"user-bursts", generate.UserBursts, 8, aims(conservation, convergence, boundedStaleness)},
	{"node-bursts", generate.NodeBursts, 4, aims(nodeIndexes, nodeCapacity, maxAllocation, nodeViews)},
	{"toggles", generate.Toggles, 1, aims(conservation, convergence)},
	{"shared-node", generate.SharedNode, 1, aims(nodeIndexes, nodeCapacity, maxAllocation)},
	{"last-writes", generate.LastWrites, 4, aims(convergence)},
	{"scans", generate.Scans, 10, aims(iteration, sortedOrder)},
	{"user-race", generate.UserRace, 12, aims(linearizability, atomicWrites)},
	{"limit-race", generate.LimitRace, 10, aims(linearizability)},
	{"node-race", generate.NodeRace, 8, aims(linearizability, atomicWrites)},
	{"real-clock", generate.RealClock, 1, aims(realClockConvergence)},
}

// generate returns scenario n of a round. It depends on nothing that ran before.
func (s *search) generate(seed uint64, round, n int, offer replay.Declaration) *scenario.Scenario {
	hash := fnv.New64a()
	fmt.Fprintln(hash, seed, round, s.name, n)
	params := &gopter.GenParameters{MaxSize: 100 * (n + 1) / s.scenarios, Rng: rand.New(rand.NewSource(int64(hash.Sum64())))}
	return s.generator(params, offer).Fit(offer)
}

// defaultRounds is the length of a check with no budget.
const defaultRounds = 3

// checkRounds runs this shard's rounds. Each is a whole suite, so that even one
// gives every guarantee a verdict.
func (c *checker) checkRounds() error {
	o, began := c.options, time.Now()
	least := o.Rounds
	if least == 0 {
		least = defaultRounds
	}
	for round := 0; round < least || c.rounds == 0 || time.Since(began) < o.Budget; round++ {
		if !o.Shard.Owns(round) {
			continue
		}
		if c.rounds++; o.Progress != nil {
			o.Progress(round)
		}
		ran := false
		for i := range searches {
			s := &searches[i]
			if c.abandoned[s] || !slices.ContainsFunc(s.aims, c.open) {
				continue
			}
			if err := c.search(s, round); err != nil || c.satisfied() {
				return err
			}
			ran = true
		}
		if !ran {
			break
		}
	}
	return nil
}

func (c *checker) search(s *search, round int) error {
	for n := 0; n < s.scenarios && slices.ContainsFunc(s.aims, c.open); n++ {
		t, err := c.observe(s.generate(c.options.Seed, round, n, c.offer))
		if err != nil {
			return err
		}
		for _, g := range guarantees {
			if t.violations[g] != nil && c.open(g) && !c.satisfied() {
				c.shrink(g, t)
			}
		}
		if t.died() {
			c.abandoned[s] = true
			for _, g := range s.aims {
				c.cutShort[g] = true
			}
			break
		}
		if c.satisfied() {
			break
		}
	}
	return c.ctx.Err()
}
