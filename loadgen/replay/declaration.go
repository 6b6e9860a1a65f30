package replay

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// Declaration is what a subject says of itself.
type Declaration struct {
	Name    string
	Runtime string // It names the subject's language and versions.
	Promise capacity.Promise
	Options []Option
	// Lacks names the operations and the features that the subject does not offer. It offers all others, except those
	// that need one of these: see [Declaration.Offers].
	Lacks []string
	// ExtraWarmup is how much longer than asked the subject may warm up, so that a JIT compiler can finish.
	ExtraWarmup time.Duration
	// Simulator is the version of the subject's own copy of the simulator, if it has one.
	Simulator int
}

// Option is a setting of a plugin, with the value in force.
type Option struct{ Name, Value, Usage string }

// These are the features that a subject may lack, besides single operations.
const (
	UsersManager     = "users-manager"
	NodeTracker      = "node-tracker"
	VirtualTime      = "virtual-time"
	TypedErrors      = "typed-errors" // Without this, it is sent no operation that the contract refuses.
	InflatedCapacity = "inflated-capacity"
	Branch2          = "branch-2"
	Profiles         = "profiles"
	Inspecting       = "inspect"
	Simulation       = "simulate"

	// Without this, a user has an application for as long as it holds anything.
	AllocationWithoutApplication = "allocation-without-application"
	// Without this, the count of active users need be exact only once limits have settled.
	ExactActiveCount = "exact-active-count"
	// Without this, Best ranks nodes by an order of the subject's own.
	StandardBestOrder = "standard-best-order"
)

// Has reports whether the subject offers a feature.
func (d Declaration) Has(feature string) bool { return !slices.Contains(d.Lacks, feature) }

// Keeps returns a node with only the fields that the subject keeps. It clears each field that only an operation which
// the subject lacks could set.
func (d Declaration) Keeps(node capacity.Node) capacity.Node {
	if !d.Offers(op.SetUtilized) {
		node.Utilized = capacity.Resource{}
	}
	if !d.Offers(op.SetAllocated) && !d.Offers(op.TryPlace) {
		node.Allocated = capacity.Resource{}
	}
	if !d.Offers(op.Relabel) {
		node.Partition = capacity.DefaultPartition
	}
	if !d.Has(InflatedCapacity) {
		node.Overcommit = 0
	}
	return node
}

// Missing names the first thing that the program needs and the subject lacks. It returns "" if there is nothing.
func (d Declaration) Missing(program *op.Program) string {
	var seen [256]bool
	for _, tape := range program.Tapes {
		for _, o := range tape {
			if !seen[o.Code] && d.missing(o.Code) != "" {
				return d.missing(o.Code)
			}
			seen[o.Code] = true
		}
	}
	return ""
}

// Offers reports whether the subject can perform an operation.
func (d Declaration) Offers(code op.Code) bool { return d.missing(code) == "" }

func (d Declaration) missing(code op.Code) string {
	switch spec := code.Spec(); {
	case code.OnUsers() && !d.Has(UsersManager):
		return UsersManager
	case code.OnNodes() && !d.Has(NodeTracker):
		return NodeTracker
	case code == op.Tick && !d.Has(VirtualTime):
		return VirtualTime
	case !d.Has(spec.Name):
		return spec.Name
	case code.Places():
		for _, needed := range d.placementNeeds(code) {
			if !d.Offers(needed) {
				return d.missing(needed)
			}
		}
	}
	return ""
}

// OptIns names the opt-in operations that the subject does not decline. The
// protocol and a check's checkpoint hold these beside Lacks.
func (d Declaration) OptIns() (names []string) {
	for _, code := range op.Codes(func(spec *op.Spec) bool { return spec.OptIn }) {
		// A placement is named even if the subject lacks a component for it, since a counterpart may supply that.
		if d.Offers(code) || code.Places() && d.Has(code.String()) {
			names = append(names, code.String())
		}
	}
	return names
}

// WithOptIns returns the declaration with only the given opt-in operations. It adds to Lacks every other one that
// [Declaration.OptIns] would name.
func (d Declaration) WithOptIns(names []string) Declaration {
	declined := slices.DeleteFunc(d.OptIns(), func(name string) bool { return slices.Contains(names, name) })
	d.Lacks = slices.Concat(d.Lacks, declined)
	return d
}

// placementNeeds lists the operations that a whole placement takes, including those that read the starting usage for
// the watch on excess.
func (d Declaration) placementNeeds(code op.Code) []op.Code {
	needs := []op.Code{op.Release, op.Users, op.Iterate}
	if !d.Offers(op.TryAllocate) {
		needs = append(needs, op.MayAssign, op.Allocate)
	}
	if d.Offers(op.TryPlace) {
		needs = append(needs, op.Vacate)
	} else {
		needs = append(needs, op.GetNode, op.SetAllocated)
	}
	if code == op.PlaceBest {
		needs = append(needs, op.Best)
	}
	return needs
}

// Under returns what the subject offers once it is opened with a setup. That
// is more than it declares if the setup pairs it with a counterpart.
func (d Declaration) Under(setup Setup) Declaration {
	if !setup.Paired || !d.Has(op.Place.String()) || d.Has(UsersManager) == d.Has(NodeTracker) {
		return d
	}
	lacking, component := NodeTracker, op.OnNodes
	if !d.Has(UsersManager) {
		lacking, component = UsersManager, op.OnUsers
	}
	gained := []string{lacking}
	for _, code := range op.Codes(func(spec *op.Spec) bool { return spec.Component == component }) {
		gained = append(gained, code.String())
	}
	d.Lacks = slices.DeleteFunc(slices.Clone(d.Lacks), func(name string) bool { return slices.Contains(gained, name) })
	return d
}
