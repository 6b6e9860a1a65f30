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
	// defaultNumber is the number of the default partition, which is then found without the map.
	defaultNumber int
	// mayHaveWeight is true at the nameHash of each user that has a weight. It saves most other users a lookup
	// in the map of weights.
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
		r.mayHaveWeight[nameHash(user)] = true
	}
	for _, partition := range slices.Sorted(maps.Keys(queue.Partitions)) { // The default partition sorts first.
		r.numbers[partition] = len(r.Of)
		r.add(partition)
	}
	r.defaultNumber = r.numbers[capacity.DefaultPartition]
	return r, nil
}

func (r *Rules) add(partition string) {
	r.Of = append(r.Of, r.Rule(partition))
	r.Maxima = append(r.Maxima, [2]capacity.Resource{
		r.Maximum(partition, capacity.RespectExclusivity), r.Maximum(partition, capacity.IgnoreExclusivity),
	})
}

func nameHash(user string) uint8 {
	if user == "" {
		return 0
	}
	return user[len(user)-1] + 11*user[0] + 37*uint8(len(user))
}

// MayHaveWeight is always true for a user that has a configured weight, and is false for most other users.
func (r *Rules) MayHaveWeight(user string) bool { return r.mayHaveWeight[nameHash(user)] }

// Weight returns the weight that is configured for user.
func (r *Rules) Weight(user string) float32 {
	if !r.MayHaveWeight(user) {
		return 1
	}
	return r.Queue.Weight(user)
}

// Admits reports whether a user is within the limit that follows from base. It need not know whether the user
// exists: one that does not holds nothing, and so is within the limit at any weight.
func (r *Rules) Admits(user string, used capacity.Resource, partition int, base capacity.Resource) bool {
	rule := r.Of[partition]
	// At weight 1 the limit equals its base in every component that the calculator reads, so base can be used
	// as it is.
	if r.MayHaveWeight(user) {
		base = rule.Limit(base, r.Queue.Weight(user))
	}
	return rule.Admits(used, base)
}

// sumsLike reports whether every set of accounts has the same [Totals] under both rules. That is so if they
// differ only in MULP, the factor, the formula or the queue's quotas.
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
		return r.defaultNumber
	}
	return r.numbers[partition]
}

// PerLimit holds a value for each limit of one partition, by scope and mode.
type PerLimit[T any] [2][2]T
