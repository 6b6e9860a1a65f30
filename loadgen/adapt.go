package loadgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
)

// KeepsAccountsOnly reports whether a subject has a users manager that only counts what users hold, and knows no
// applications.
func KeepsAccountsOnly(subject replay.Declaration) bool {
	return subject.Has(replay.UsersManager) &&
		(!subject.Offers(op.Submit) || !subject.Offers(op.Start) || !subject.Offers(op.Ask))
}

// Accommodate takes the applications away from the workload's users if one of the subjects keeps accounts only, and if
// every subject can then take every step. Each load that is built afterwards has a note that says so.
func (w *Workload) Accommodate(subjects []replay.Declaration) {
	if bare := w.withoutApplications(subjects); bare != w && bare.Obstacle(subjects) == "" {
		*w = *bare
	}
}

// Adapt does what [Workload.Accommodate] does, and also leaves out each action that one of the subjects cannot take.
// It changes nothing if no step would be left, or if a workload that places containers would no longer do so.
func (w *Workload) Adapt(subjects []replay.Declaration) {
	bare := w.withoutApplications(subjects)
	var kept []step
	var notes []string
	for _, s := range w.steps {
		rest, leftOut := bare.trim(s, subjects)
		if notes = append(notes, leftOut...); len(rest.actions) > 0 {
			kept = append(kept, rest)
		}
	}
	adapted := bare.with(kept...)
	if adapted.Users == nil { // With no users left, the note on their applications is not needed.
		adapted.leftOut = nil
	}
	if slices.ContainsFunc(kept, isForEveryWorker) && adapted.Places() == w.Places() {
		adapted.leftOut = slices.Concat(adapted.leftOut, notes)
		*w = *adapted
	}
}

func isForEveryWorker(s step) bool { return !s.has(followCluster) }

// withoutApplications returns a copy of w whose users have no applications, if one subject needs that and all allow
// it. Otherwise it returns w itself.
func (w *Workload) withoutApplications(subjects []replay.Declaration) *Workload {
	needing := slices.IndexFunc(subjects, KeepsAccountsOnly)
	objects := func(d replay.Declaration) bool {
		return d.Has(replay.UsersManager) && !d.Has(replay.AllocationWithoutApplication)
	}
	if needing < 0 || w.Users == nil || slices.ContainsFunc(subjects, objects) {
		return w
	}
	w = new(*w)
	w.accountsOnly = true
	w.leftOut = []string{"users have no applications, for all plugins, since " + subjects[needing].Name + " keeps none"}
	return w
}

// trim returns a step with the actions that all subjects can take, and tells in words what it left out.
func (w *Workload) trim(whole step, subjects []replay.Declaration) (rest step, notes []string) {
	rest = step{name: whole.name, weight: whole.weight}
	var firstObstacle string
	for _, a := range whole.actions {
		obstacle := w.actionObstacle(a, subjects)
		if obstacle == "" {
			rest.actions = append(rest.actions, a)
			continue
		}
		firstObstacle = cmp.Or(firstObstacle, obstacle)
		notes = append(notes, fmt.Sprintf("the step %q goes without %s for all plugins, since %s",
			whole.name, a.name(), obstacle))
	}
	if rest.actions == nil {
		notes = []string{fmt.Sprintf("the step %q is left out for all plugins, since %s", whole.name, firstObstacle)}
	}
	return rest, notes
}

func (a *action) name() string {
	names := slices.Collect(maps.Keys(actions))
	return names[slices.IndexFunc(names, func(name string) bool { return actions[name] == a })]
}

// with returns a copy that has just these steps, and only the components that they use.
func (w *Workload) with(steps ...step) *Workload {
	w = new(*w)
	w.steps = steps
	w.dropUnusedComponents()
	if !w.Places() {
		w.cap = 0
	}
	return w
}

func (w *Workload) dropUnusedComponents() {
	if !w.uses(func(a *action) bool { return a.onUsers }) {
		w.Users = nil
	}
	if !w.uses(func(a *action) bool { return a.onNodes }) {
		w.Nodes = nil
	}
}

// Obstacle names a subject and something that it lacks for one of the steps. It returns "" if every subject can take
// every step.
func (w *Workload) Obstacle(subjects []replay.Declaration) string {
	for _, s := range w.steps {
		for _, a := range s.actions {
			if obstacle := w.actionObstacle(a, subjects); obstacle != "" {
				return obstacle
			}
		}
	}
	return ""
}

// actionObstacle is like Obstacle for one action. It builds a tiny load of that action alone, to see which operations
// it needs.
func (w *Workload) actionObstacle(a *action, subjects []replay.Declaration) string {
	alone := w.with(step{weight: 1, actions: []*action{a}})
	alone.isProbe = true
	alone.accountsOnly = w.accountsOnly && a != actions["toggle-ask"] // toggle-ask needs applications that have started.
	const few = 8
	load := alone.Build(Size{Users: few * min(len(alone.Users), 1), Nodes: few * min(len(alone.Nodes), 1), Workers: 1}, 1)
	load.Setup.Paired = w.Places()
	for _, subject := range subjects {
		if lacking := load.Needs(subject); lacking != "" {
			return subject.Name + " lacks " + lacking
		}
	}
	return ""
}
