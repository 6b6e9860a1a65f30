package account

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Rules are a queue's settings, with its partitions numbered. They are
// immutable.
type Rules struct {
	capacity.Queue
	// Of holds each partition's formula. The one at Unknown stands for every
	// partition that the settings do not name.
	Of      []*capacity.Rule
	numbers map[string]int
	home    int // of the default partition, which spares it the map
	// mayHaveWeight is a sieve on names, which spares most users the map of weights.
	mayHaveWeight [256]bool
}

// Unknown is the number of a partition with no quota.
const Unknown = 0

// NewRules validates and compiles a queue's settings.
func NewRules(queue capacity.Queue) (*Rules, error) {
	if err := queue.Validate(); err != nil {
		return nil, err
	}
	unknown := "?"
	for _, taken := queue.Partitions[unknown]; taken; _, taken = queue.Partitions[unknown] {
		unknown += "?"
	}
	r := &Rules{Queue: queue, Of: []*capacity.Rule{Unknown: queue.Rule(unknown)}, numbers: map[string]int{}}
	for user := range queue.Weights {
		r.mayHaveWeight[sieve(user)] = true
	}
	for _, partition := range slices.Sorted(maps.Keys(queue.Partitions)) { // the default one first
		r.numbers[partition] = len(r.Of)
		r.Of = append(r.Of, queue.Rule(partition))
	}
	r.home = r.numbers[capacity.DefaultPartition]
	return r, nil
}

func sieve(user string) uint8 {
	if user == "" {
		return 0
	}
	return user[len(user)-1] + 11*user[0] + 37*uint8(len(user))
}

// Weight returns the weight that is configured for user.
func (r *Rules) Weight(user string) float32 {
	if !r.mayHaveWeight[sieve(user)] {
		return 1
	}
	return r.Queue.Weight(user)
}

// Number returns a partition's index in Of.
func (r *Rules) Number(partition string) int {
	if partition == capacity.DefaultPartition {
		return r.home
	}
	return r.numbers[partition]
}

// PerLimit holds a value for each limit of one partition, by scope and mode.
type PerLimit[T any] [2][2]T
