package script

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// Avoidance makes [Script.Fit] leave out some operations whenever a condition holds.
type Avoidance struct {
	codes     []op.Code
	condition condition
}

// condition reports whether an operation is to be left out. It sees the model as it is just before the operation.
type condition func(*fitter, *op.Op) bool

var conditions = map[string]condition{
	"concurrent":          func(f *fitter, _ *op.Op) bool { return f.before != nil },
	"labelled":            isLabelled,
	"pending-user":        hasPendingUser,
	"users-came-or-went":  func(f *fitter, o *op.Op) bool { return f.cameOrWent[o.Queue] },
	"missing-resource":    lacksAResource,
	"rounding-decides":    roundingDecides,
	"shared-host":         sharesAHost,
	"over-committed":      overCommits,
	"dominant-calculator": isDominant,
	"zero-amount": func(_ *fitter, o *op.Op) bool {
		return o.Code.Spec().Argument == op.AnAmount && o.Amount.IsZero() || o.Node != nil && o.Node.Total.IsZero()
	},
	"sort-with-ties": func(_ *fitter, o *op.Op) bool { return o.Sort == op.MostFreeMemory || o.Sort == op.ByRack },
}

// Avoiding returns an Avoidance that leaves out these operations under the named condition.
func Avoiding(codes []op.Code, when string) (Avoidance, error) {
	if conditions[when] == nil {
		names := strings.Join(slices.Sorted(maps.Keys(conditions)), ", ")
		return Avoidance{}, fmt.Errorf("unknown condition %q: use one of %s", when, names)
	}
	return Avoidance{codes, conditions[when]}, nil
}

func (a Avoidance) covers(f *fitter, o *op.Op) bool {
	return slices.Contains(a.codes, o.Code) && a.condition(f, o)
}

// Excuses reports whether the avoidance may cover a read that has already been made. It does not know the model's
// past, so it assumes that users came and went.
func (a Avoidance) Excuses(m *Model, o *op.Op, inFlight bool) bool {
	f := &fitter{model: m, cameOrWent: map[int]bool{o.Queue: true}}
	if inFlight {
		f.before = m
	}
	return a.covers(f, o)
}

// noteUsers updates cameOrWent after an operation, given how many users the queue had before it.
func (f *fitter) noteUsers(o *op.Op, before int) {
	switch {
	case f.model.Users(o.Queue).Count() != before || f.before != nil && (o.Code == op.Submit || o.Code == op.Finish):
		f.cameOrWent[o.Queue] = true
	case f.before == nil && (o.Code == op.Allocate || o.Code == op.Release || o.Code == op.Reconfigure):
		f.cameOrWent[o.Queue] = false
	}
}

func isLabelled(_ *fitter, o *op.Op) bool {
	return o.Partition != capacity.DefaultPartition || o.Node != nil && o.Node.Partition != capacity.DefaultPartition
}

func isDominant(f *fitter, o *op.Op) bool {
	if o.Settings != nil && o.Settings.Calculator == capacity.DominantCalculator {
		return true
	}
	return o.Code.OnUsers() && f.model.Users(o.Queue).Queue().Calculator == capacity.DominantCalculator
}

// overCommits reports whether an operation is about a node that has more allocated than its total, before the
// operation or after it. A list or a sum is about every node.
func overCommits(f *fitter, o *op.Op) bool {
	isOver := func(n *capacity.Node) bool { return n != nil && !n.Allocated.Fits(n.Total) }
	switch {
	case !o.Code.OnNodes():
		return false
	case o.Node != nil:
		return isOver(o.Node)
	case o.Code.Spec().About != op.ANode:
		return slices.ContainsFunc(slices.Collect(f.model.Nodes().All()), isOver)
	}
	node := f.model.Nodes().Node(o.Name)
	if node == nil || isOver(node) {
		return node != nil
	}
	// Another worker may resize the node, or allocate on it, before this or after.
	changesRoom := func(other *op.Op) bool {
		return other.Name == o.Name && other.Code != o.Code &&
			slices.Contains([]op.Code{op.Resize, op.SetAllocated, op.TryPlace}, other.Code)
	}
	switch o.Code {
	case op.Resize:
		node.Total = o.Amount
	case op.SetAllocated:
		node.Allocated = o.Amount
	default:
		return false
	}
	return isOver(node) || f.before != nil && f.stepHas(changesRoom)
}

// hasPendingUser reports whether some user of the operation's queue has only pending applications.
func hasPendingUser(f *fitter, o *op.Op) bool {
	return o.Code.OnUsers() && slices.ContainsFunc(f.model.Users(o.Queue).Users(), func(u capacity.User) bool {
		return u.Pending > 0 && u.Running == 0
	})
}

// lacksAResource reports whether, after an allocation or a reconfiguration, a user could hold a resource that its
// partition has none of.
func lacksAResource(f *fitter, o *op.Op) bool {
	if !o.Code.OnUsers() {
		return false
	}
	m := f.model.Users(o.Queue)
	lacks := func(queue capacity.Queue, partition string, held capacity.Resource) bool {
		total := queue.Partitions[partition].Total
		for i := range capacity.Dimensions {
			if total.At(i) == 0 && held.At(i) > 0 {
				return true
			}
		}
		return total.MemoryMB == 0
	}
	if o.Settings == nil {
		return lacks(m.Queue(), o.Partition, o.Amount)
	}
	// Other workers may allocate under either the old or the new settings, so the reconfiguration is never safe.
	if f.before != nil {
		return true
	}
	for _, user := range m.Users() {
		for partition, held := range user.Used {
			if lacks(*o.Settings, partition, held) {
				return true
			}
		}
	}
	return false
}

// float32Error is a relative error that a running float32 sum is unlikely to exceed.
const float32Error = 1e-4

// roundingDecides reports whether a limit would change if the usage ratio or a sum of weights were slightly off.
func roundingDecides(f *fitter, o *op.Op) bool {
	if !o.Code.OnUsers() {
		return false
	}
	m, scope := f.model.Users(o.Queue), capacity.ActiveUsers
	if o.Code == op.AllLimit {
		scope = capacity.AllUsers
	}
	queue := m.Queue()
	rule := queue.Rule(o.Partition)
	usage, weights := m.Totals(o.Partition)
	exact := rule.Base(&usage, &weights, scope, o.Mode)
	whole := rule.Share(queue.Partitions[o.Partition].Total)
	shares := int64(float32Error * float64(max(whole, rule.Share(usage.All))))
	var weight int64
	for _, user := range m.Users() {
		// Weights that are multiples of 1/16, such as 1.5, add up in float32 with no rounding. A weight of 0.1 does
		// not.
		if _, fraction := math.Modf(float64(user.Weight) * 16); fraction != 0 {
			weight = capacity.WeightUnits(float32Error)
		}
	}
	for _, sign := range []int64{-1, 1} {
		off := capacity.Usage{All: usage.All, Active: usage.Active, Shares: usage.Shares.Add(sign * shares)}
		lighter := capacity.Weights{All: weights.All.Add(-sign * weight), Active: weights.Active.Add(-sign * weight)}
		if rule.Base(&off, &lighter, scope, o.Mode) != exact {
			return true
		}
	}
	return false
}

// sharesAHost reports whether an operation adds a node to a host that has another node, or to which another worker
// may add one.
func sharesAHost(f *fitter, o *op.Op) bool {
	if o.Node == nil {
		return false
	}
	shares := func(node *capacity.Node) bool { return node != nil && node.ID != o.Node.ID && node.Host == o.Node.Host }
	inModel := func(m *Model) bool { return slices.ContainsFunc(slices.Collect(m.Nodes().All()), shares) }
	return inModel(f.model) || f.before != nil && (inModel(f.before) || f.stepHas(func(other *op.Op) bool {
		return shares(other.Node)
	}))
}
