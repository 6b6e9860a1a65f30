package capacity

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/enum"
)

// DefaultPartition is the partition of nodes with no label.
const DefaultPartition = ""

// NoFactor, as a user-limit-factor, caps a user at the queue's maximum only.
const NoFactor = -1

// Queue has everything that the user limit of one leaf queue depends on, apart from its users. A users manager
// keeps the maps that it is given, so do not change them afterwards.
type Queue struct {
	Calculator    Calculator           `json:"calculator"`
	Formula       Formula              `json:"formula"`
	MinAllocation Resource             `json:"min_allocation"`
	MULP          float32              `json:"minimum_user_limit_percent"`
	Factor        float32              `json:"user_limit_factor"`
	Weights       map[string]float32   `json:"weights,omitempty"` // A user that is not listed has weight 1.
	Partitions    map[string]Partition `json:"partitions"`        // It has every partition of the cluster.
}

// Partition is a partition's size, and a queue's effective quota in it.
type Partition struct {
	Total Resource `json:"total"`
	Min   Resource `json:"effective_min"`
	Max   Resource `json:"effective_max"`
}

// maxTotal bounds a partition's amounts, so that a float64 holds them without rounding.
const maxTotal = 1 << 53

// Weight returns the weight that is configured for user.
func (q *Queue) Weight(user string) float32 {
	if weight, listed := q.Weights[user]; listed {
		return weight
	}
	return 1
}

// Validate reports a setting that the formula cannot work with, as an
// [ErrBadSettings].
func (q *Queue) Validate() error {
	bad := func(cause string) error { return fmt.Errorf("%w: %s", ErrBadSettings, cause) }
	between := func(x, low, high float32) bool { return low <= x && x <= high } // This is false for NaN.
	switch {
	case !calculators.Has(q.Calculator) || !formulas.Has(q.Formula):
		return bad(fmt.Sprintf("no rule for %v and %v", q.Calculator, q.Formula))
	case !q.MinAllocation.InRange():
		return bad(fmt.Sprintf("the minimum allocation %v is out of range", q.MinAllocation))
	case !between(q.MULP, 0, math.MaxFloat32):
		return bad(fmt.Sprintf("minimum-user-limit-percent is %v, and must be 0 or more", q.MULP))
	case !between(q.Factor, 0, math.MaxFloat32) && q.Factor != NoFactor:
		return bad(fmt.Sprintf("user-limit-factor is %v, and must be -1, or 0 or more", q.Factor))
	}
	for _, user := range slices.Sorted(maps.Keys(q.Weights)) {
		if !between(q.Weights[user], 0, maxWeight) {
			return bad(fmt.Sprintf("the weight of %q is %v, and must be from 0 to %d", user, q.Weights[user], maxWeight))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(q.Partitions)) {
		if p := q.Partitions[name]; !p.Total.below(maxTotal) || !p.Min.below(maxTotal) || !p.Max.below(maxTotal) {
			return bad(fmt.Sprintf("an amount in partition %q is negative, or 2^53 or more", name))
		}
	}
	return nil
}

// Formula selects whose usage the active users share.
type Formula uint8

const (
	// Trunk shares out what the active users hold.
	Trunk Formula = iota
	// Branch2 shares out what all users hold, as YARN-5892's backport does.
	Branch2
)

var formulas = enum.Of[Formula]("formula", "trunk", "branch-2")

func (f Formula) String() string { return formulas.Name(f) }

// MarshalText writes "trunk" or "branch-2".
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (f *Formula) UnmarshalText(text []byte) error { return formulas.Parse(text, f) }

// Mode is the scheduling mode in which a limit is asked for.
type Mode uint8

const (
	// RespectExclusivity caps a user by the queue's quota in the partition.
	RespectExclusivity Mode = iota
	// IgnoreExclusivity caps a user by the whole partition.
	IgnoreExclusivity
)

var modes = enum.Of[Mode]("mode", "respect", "ignore")

func (m Mode) String() string { return modes.Name(m) }

// MarshalText writes "respect" or "ignore".
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (m *Mode) UnmarshalText(text []byte) error { return modes.Parse(text, m) }

// Scope says among which users a limit divides the queue.
type Scope uint8

const (
	// ActiveUsers gives the limit that allocation obeys.
	ActiveUsers Scope = iota
	// AllUsers gives the limit that Hadoop's preemption aims at.
	AllUsers
)
