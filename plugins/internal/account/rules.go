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
	Of []*capacity.Rule
	// Maxima holds each partition's [capacity.Queue.Maximum], by mode.
	Maxima  [][2]capacity.Resource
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
	queue.Weights, queue.Partitions = maps.Clone(queue.Weights), maps.Clone(queue.Partitions)
	r := &Rules{Queue: queue, numbers: map[string]int{}}
	r.add(unknown)
	for user := range queue.Weights {
		r.mayHaveWeight[sieve(user)] = true
	}
	for _, partition := range slices.Sorted(maps.Keys(queue.Partitions)) { // the default one first
		r.numbers[partition] = len(r.Of)
		r.add(partition)
	}
	r.home = r.numbers[capacity.DefaultPartition]
	return r, nil
}

func (r *Rules) add(partition string) {
	r.Of = append(r.Of, r.Rule(partition))
	r.Maxima = append(r.Maxima, [2]capacity.Resource{
		r.Maximum(partition, capacity.RespectExclusivity), r.Maximum(partition, capacity.IgnoreExclusivity),
	})
}

func sieve(user string) uint8 {
	if user == "" {
		return 0
	}
	return user[len(user)-1] + 11*user[0] + 37*uint8(len(user))
}

// MayHaveWeight is false for most users for whom no weight is set, and for no others.
func (r *Rules) MayHaveWeight(user string) bool { return r.mayHaveWeight[sieve(user)] }

// Weight returns the weight that is configured for user.
func (r *Rules) Weight(user string) float32 {
	if !r.MayHaveWeight(user) {
		return 1
	}
	return r.Queue.Weight(user)
}

// Admits reports whether a user is within the limit that follows from base. One
// that does not exist holds nothing, and so is within it by any weight.
func (r *Rules) Admits(user string, used capacity.Resource, partition int, base capacity.Resource) bool {
	rule := r.Of[partition]
	if r.MayHaveWeight(user) { // otherwise the limit differs from its base in nothing that the calculator reads
		base = rule.Limit(base, r.Queue.Weight(user))
	}
	return rule.Admits(used, base)
}

// sumsLike reports whether any accounts have the same [Totals] under both rules.
// They do if only MULP, the factor, the formula or the queue's quotas differ.
func (r *Rules) sumsLike(other *Rules) bool {
	sameSize := func(a, b capacity.Partition) bool { return a.Total == b.Total }
	return r.Calculator == other.Calculator && maps.Equal(r.Weights, other.Weights) &&
		maps.EqualFunc(r.Partitions, other.Partitions, sameSize)
}

// counted returns how many of a resource's dimensions the calculator reads.
func (r *Rules) counted() int {
	if r.Calculator == capacity.DominantCalculator {
		return capacity.Dimensions
	}
	return 1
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
