package script

import (
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

// lasting is the id of an application that no generator finishes.
const lasting capacity.AppID = 1_000_000

func charges(o *op.Op) bool { return o.Code == op.Allocate || o.Code == op.TryAllocate }

// WithApplications gives each user an application that never finishes, just before the user's first allocation. It
// is for a subject that refuses to allocate to a user with no application. Without it, Fit would drop those
// allocations.
func (s *Script) WithApplications() *Script {
	type user struct {
		queue int
		name  string
	}
	var steps []Step
	given := map[user]bool{}
	for _, step := range s.Steps {
		for o := range step.Ops {
			// A churn renames its users, and a fill requires that they have nothing else.
			if u := (user{o.Queue, o.Name}); charges(o) && !given[u] && step.Kind != Churn && step.Kind != Fill {
				given[u] = true
				submit := op.Op{Code: op.Submit, Queue: o.Queue, Name: o.Name, App: lasting}
				start := submit
				start.Code = op.Start
				steps = append(steps, Calls(submit, start)...)
			}
		}
		steps = append(steps, step)
	}
	return s.with(steps)
}

// leavesHolderWithoutApplication reports whether, in any order of the move's
// workers, an operation could let a user hold something and have no application.
func (f *fitter) leavesHolderWithoutApplication(o *op.Op) bool {
	if !charges(o) && o.Code != op.Finish {
		return false
	}
	alone := f.before == nil
	m := f.model.Users(o.Queue)
	if !alone {
		m = f.before.Users(o.Queue)
	}
	sameUser := func(other *op.Op) bool { return other.Queue == o.Queue && other.Name == o.Name }
	safe := slices.ContainsFunc(m.Apps(o.Name), func(app capacity.AppID) bool {
		finishes := func(other *op.Op) bool { return other.Code == op.Finish && sameUser(other) && other.App == app }
		return !finishes(o) && (alone || !f.stepHas(finishes))
	})
	// Among several workers, a risky allocation is always dropped, so a finish is dropped only if the user holds
	// something already.
	return !safe && (charges(o) || m.Holds(o.Name))
}

func (f *fitter) stepHas(matches func(*op.Op) bool) bool {
	for o := range f.step.Ops {
		if matches(o) {
			return true
		}
	}
	return false
}
