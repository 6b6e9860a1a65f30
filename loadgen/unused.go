package loadgen

import (
	"fmt"
	"slices"
)

// givenKey is a key of a workload's file.
type givenKey struct {
	name  string
	place string // It names the file and the line.
}

// need is what some step must do for a key to have any effect.
type need struct {
	words string
	isMet func(*action) bool
}

var (
	needsUsers      = need{"is about users", func(a *action) bool { return a.onUsers }}
	needsNodes      = need{"is about nodes", func(a *action) bool { return a.onNodes }}
	needsAllocation = need{"does allocate-or-release", func(a *action) bool { return a == allocateOrRelease }}
	needsPlacement  = need{"places a container", places}
	needsContainers = need{"allocates or places a container", func(a *action) bool {
		return a == allocateOrRelease || a == arriveOrLeave || places(a)
	}}

	needs = map[string]need{
		"users": needsUsers, "queues": needsUsers, "users-in": needsUsers, "zipf": needsUsers, "hot": needsUsers,
		"fill": needsUsers, "spread": needsUsers, "asking": needsUsers,
		"nodes": needsNodes, "containers": needsAllocation, "running": needsPlacement,
		"largest": needsContainers, "shapes": needsContainers,
	}

	// counterparts are keys that are easily taken for each other.
	counterparts = map[string]string{
		"users": "nodes", "nodes": "users", "containers": "running", "running": "containers",
	}
)

// unusedKeys returns a warning for each key of the file that has no effect.
func (w *Workload) unusedKeys() (warnings []string) {
	for _, key := range w.given {
		need, hasNeed := needs[key.name]
		if !hasNeed || w.uses(need.isMet) {
			continue
		}
		warning := fmt.Sprintf("%s: %s has no effect, since no step %s", key.place, key.name, need.words)
		if likely, has := counterparts[key.name]; has && w.uses(needs[likely].isMet) && !w.gives(likely) {
			warning += fmt.Sprintf("; did you mean %s?", likely)
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func (w *Workload) gives(name string) bool {
	return slices.ContainsFunc(w.given, func(key givenKey) bool { return key.name == name })
}

// replacedKeys returns a warning for each key that loses its effect when --config replaces the workload's own queues.
func (w *Workload) replacedKeys() (warnings []string) {
	for _, key := range w.given {
		if key.name == "cap" || key.name == "users-in" && w.uses(needsUsers.isMet) {
			warning := fmt.Sprintf("%s: %s has no effect, since --config gives the queues", key.place, key.name)
			warnings = append(warnings, warning)
		}
	}
	return warnings
}
