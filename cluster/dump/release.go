package dump

import (
	"slices"

	"github.com/headroom/headroom/cluster/settings"
)

// Release returns the ResourceManager's release, and says in a few words what shows it. Both are zero if nothing does.
func (s *State) Release() (release settings.Release, evidence string) {
	if release, err := settings.ParseRelease(s.version); err == nil {
		return release, "as /info says"
	}
	// The ResourceManager is upgraded first, so it is at least as new as any of its nodes.
	for _, n := range s.Nodes {
		if own, err := settings.ParseRelease(n.version); err == nil {
			release, evidence = later(release, own), "inferred from the versions of its nodes"
		}
	}
	var byFields settings.Release
	s.Scheduler.Walk(func(q *Queue) { byFields = later(byFields, q.servedBy) })
	if evidence == "" && byFields != (settings.Release{}) {
		return byFields, "or one like it, inferred from the fields of /scheduler"
	}
	return release, evidence
}

func later(a, b settings.Release) settings.Release {
	if slices.Compare(a[:], b[:]) < 0 {
		return b
	}
	return a
}

// releaseThatServes guesses the release from the fields that a queue has. It finds the oldest line of releases that
// serves them all, and returns that line's last release. It returns zero for an answer that somebody has cut down,
// which would look older than it is.
func releaseThatServes(queue *element) settings.Release {
	switch {
	case queue.child("mode") != nil || queue.child("creationMethod") != nil || queue.child("maxParallelApps") != nil:
		return settings.NewestRelease
	case queue.child("hideReservationQueues") == nil:
		return settings.Release{}
	case queue.child("capacities").child("queueCapacitiesByPartition").child("effectiveMinResource") != nil:
		return settings.Release{3, 3, 6}
	case queue.child("capacities") != nil:
		return settings.Release{2, 10, 2}
	}
	return settings.Release{2, 7, 7}
}
