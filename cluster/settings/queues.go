package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

const (
	maxDepth     = 64 // This bounds the levels below the root.
	maxQueues    = 200_000
	maxPathBytes = 1024
)

// queue reads a queue and all the queues below it. For the root, parent is a placeholder that is in no tree.
func (r *reader) queue(path string, parent *Queue) *capacity.TreeQueue {
	q := &capacity.TreeQueue{Path: path}
	own := &Queue{TreeQueue: q, Parent: r.result.Queues[parent.Path], Kind: r.kinds[path]}
	own.weights = r.weights(path, parent.weights)
	own.Stopped = r.stopped(r.key(path, StateSetting), parent.Stopped)
	own.access, own.DefaultLabel = r.access(path, parent)
	own.Quotas = r.quotas(path, parent.Quotas, own.access)
	r.result.Queues[path] = own

	names, creates := r.childNames(path), r.checkCreation(own)
	own.Creates = creates
	isLeaf := len(names) == 0 && creates == Static
	if key := Prefix + path + ".reservable"; r.flag(key, false) {
		if !isLeaf {
			r.fail(key, "is true, and only a leaf queue can be reservable")
		}
		r.warn(key, "is true, and reservations are not modelled: the queue counts as a plain leaf")
	}
	switch {
	case isLeaf && path == "root":
		r.fail(Prefix+"root.queues", "is not set, so there are no queues: "+
			"if this is only part of a configuration, give the base file first with another --config")
	case isLeaf:
		r.checkDefaultLabel(own)
		q.Users = r.users(path, own.weights)
		q.Ordering = r.ordering(path)
	}
	r.readLimits(own)
	r.warnOfLaterFeatures(own)
	for _, name := range names {
		if r.err != nil {
			return q
		}
		q.Children = append(q.Children, r.queue(path+"."+name, own))
	}
	if len(names) > 0 && r.legacy && r.err == nil && !r.skipsSums && !r.isAsServed(q) {
		r.checkChildren(q)
	}
	if creates != Static && r.err == nil {
		r.createChildren(creates, own)
	}
	return q
}

func (r *reader) childNames(path string) []string {
	key := Prefix + path + ".queues"
	names, _ := r.list(key)
	if r.served != nil && !r.isOverlaid(key) {
		return r.servedChildren(path, names)
	}
	if len(names) > 0 && strings.Count(path, ".") >= maxDepth {
		r.fail(key, "makes the tree deeper than the limit of %d levels", maxDepth)
	}
	r.queues += len(names)
	if r.queues > maxQueues {
		r.fail(key, "makes the tree larger than the limit of %d queues", maxQueues)
		return nil
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		switch {
		case seen[name]:
			r.fail(key, "lists %q twice", name)
		case strings.Contains(name, ".") || printable(name) != name:
			r.fail(key, "lists %.100q, and a queue's name must be printable text without dots", name)
		case len(path)+1+len(name) > maxPathBytes:
			r.fail(key, "lists %.100q, whose path is longer than the limit of %d bytes", name, maxPathBytes)
		}
		seen[name] = true
		if r.err != nil {
			return nil
		}
	}
	return names
}

func (r *reader) stopped(key string, parentStopped bool) bool {
	state, given := r.text(key)
	if state != r.untrimmed(key) {
		r.unloadable(key, "remove the space around it")
	}
	switch {
	case strings.EqualFold(state, "STOPPED"):
		return true
	case given && !strings.EqualFold(state, "RUNNING"):
		r.fail(key, "is %q, and must be RUNNING or STOPPED", state)
	case given && parentStopped:
		r.fail(key, "is RUNNING, and the parent queue is STOPPED")
	}
	return parentStopped
}

// labelSet holds the node labels that a queue may use.
type labelSet map[string]bool

const anyLabel = "*"

func (s labelSet) allows(label string) bool {
	return label == capacity.DefaultPartition || s[anyLabel] || s[label]
}

func (r *reader) access(path string, parent *Queue) (access labelSet, defaultLabel string) {
	key := r.key(path, AccessSetting)
	access, hasParents := parent.access, true
	if labels, given := r.list(key); given && path != "root" {
		access = labelSet{}
		for _, label := range labels {
			access[label] = true
			if !parent.access.allows(label) {
				r.fail(key, "has %q, and the parent queue may use only %q", label, slices.Sorted(maps.Keys(parent.access)))
				break
			}
		}
		hasParents = access[anyLabel] || !parent.access[anyLabel] && len(access) == len(parent.access)
	}
	defaultLabel, given := r.text(r.key(path, LabelSetting))
	if !given && hasParents {
		defaultLabel = parent.DefaultLabel
	}
	return access, defaultLabel
}

func (r *reader) checkDefaultLabel(q *Queue) {
	for label := range strings.SplitSeq(q.DefaultLabel, "&&") {
		label = strings.TrimSpace(label)
		if !q.access.allows(label) {
			r.fail(r.key(q.Path, LabelSetting), "names %q, which is not among the queue's accessible-node-labels", label)
		}
	}
}
