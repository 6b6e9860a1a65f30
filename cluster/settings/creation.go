package settings

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

// Creation is a way in which a queue comes to be.
type Creation uint8

const (
	// Static queues are listed in the configuration.
	Static Creation = iota
	// Legacy leaves come from auto-create-child-queue.
	Legacy
	// Flexible queues come from auto-queue-creation-v2.
	Flexible
)

const depthSetting = "auto-queue-creation-v2.maximum-queue-depth"

func creationOf(templateName string) Creation {
	if strings.HasPrefix(templateName, "leaf-queue-template") {
		return Legacy
	}
	return Flexible
}

// want notes that a queue and its parents are to be created if the configuration does not list them.
func (r *reader) want(path string) {
	for ; strings.HasPrefix(path, "root.") && len(path) <= maxPathBytes && !r.wanted[path]; path = parentOf(path) {
		parent := parentOf(path)
		r.wanted[path] = true
		r.created[parent] = append(r.created[parent], path[len(parent)+1:])
	}
}

// creates returns how a queue creates children on demand, or Static if it does not.
func (r *reader) creates(path string) Creation {
	switch {
	case r.kinds[path] == Flexible && len(r.created[path]) > 0:
		return Flexible
	case r.flag(Prefix+path+"."+LegacyCreation, false):
		return Legacy
	case r.flag(Prefix+path+"."+FlexibleCreation, false):
		return Flexible
	}
	return Static
}

func (r *reader) checkCreation(q *Queue) Creation {
	kind := r.creates(q.Path)
	if kind == Legacy && q.Parent != nil && r.creates(q.Parent.Path) == Legacy {
		r.fail(Prefix+q.Path+"."+LegacyCreation,
			"is true, and so is its parent's: a queue that auto-creates leaves cannot have a child that does too")
	}
	r.createsQueues = r.createsQueues || kind != Static
	return kind
}

func (r *reader) creationDepth(path string) int {
	return r.count(Prefix+path+"."+depthSetting, r.count(Prefix+depthSetting, 2))
}

// templateKeys returns the keys from which a flexible queue may have a setting, the strongest first.
func (r *reader) templateKeys(path, setting string) (keys []string) {
	ownKind := "leaf-template."
	if len(r.created[path]) > 0 {
		ownKind = "parent-template."
	}
	for _, name := range []string{ownKind, "template."} {
		parts := strings.Split(parentOf(path), ".")
		for wildcards := range min(len(parts)-1, max(r.creationDepth(parentOf(path)), 0)) + 1 {
			if wildcards > 0 {
				parts[len(parts)-wildcards] = "*"
			}
			keys = append(keys, Prefix+strings.Join(parts, ".")+".auto-queue-creation-v2."+name+setting)
		}
	}
	return keys
}

// createChildren adds the wanted queues below a parent that creates them.
func (r *reader) createChildren(kind Creation, q *Queue) {
	key := Prefix + q.Path + "." + FlexibleCreation
	if kind == Legacy {
		key = Prefix + q.Path + "." + LegacyCreation
	}
	listed := len(q.Children)
	for _, name := range r.created[q.Path] {
		path := q.Path + "." + name
		if r.result.Queues[path] != nil || r.err != nil {
			continue
		}
		if _, exists := r.kinds[path]; !exists {
			r.checkCreatable(kind, key, path, q.Children[:listed])
		}
		r.kinds[path] = kind
		q.Children = append(q.Children, r.queue(path, q))
	}
	if kind == Legacy {
		zeroThoseThatDoNotFit(q.TreeQueue)
	}
	if len(q.Children) == listed && r.served == nil {
		r.warn(key, "is true, and auto-created queues are left out: explain creates those that --queue and --used name")
	}
}

func (r *reader) checkCreatable(kind Creation, key, path string, siblings []*capacity.TreeQueue) {
	static, levels := parentOf(path), 1
	for r.kinds[static] != Static {
		static, levels = parentOf(static), levels+1
	}
	isWeighted := func(q *capacity.TreeQueue) bool { return q.Quotas[""].ConfiguredMin.Unit == capacity.Weighted }
	switch {
	case kind == Legacy && len(r.created[path]) > 0:
		r.fail(key, "creates only leaves, so Hadoop would create no queue below %q", path)
	case kind == Flexible && levels > r.creationDepth(static):
		r.fail(Prefix+static+"."+depthSetting, "is %d, so Hadoop would not create %q", r.creationDepth(static), path)
	case kind == Flexible && r.legacy && len(siblings) > 0 && !slices.ContainsFunc(siblings, isWeighted):
		r.fail(key, "is true, but Hadoop would not create %q: the capacities of its siblings must be weights", path)
	}
}

// zeroThoseThatDoNotFit takes the guarantee from each legacy leaf for which the earlier ones leave no room. With a
// template of 40%, for example, the first two leaves get 40% each and the third gets nothing.
func zeroThoseThatDoNotFit(parent *capacity.TreeQueue) {
	for label, whole := range parent.Quotas {
		var percent float32
		var amount capacity.Resource
		for _, leaf := range parent.Children {
			quota, has := leaf.Quotas[label]
			own := quota.ConfiguredMin
			switch {
			case !has || own.Unit == capacity.Weighted:
			case percent+own.Number <= 100.01 && amount.MemoryMB+own.Amount.MemoryMB <= whole.ConfiguredMin.Amount.MemoryMB:
				percent, amount = percent+own.Number, amount.Add(own.Amount)
			default:
				quota.ConfiguredMin = capacity.Allotment{Unit: own.Unit}
				leaf.Quotas[label] = quota
			}
		}
	}
}
