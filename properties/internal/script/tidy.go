package script

import (
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
)

func (s *Script) withQueue(i int, queue capacity.Queue) *Script {
	variant := *s
	variant.Setup.Queues = slices.Replace(slices.Clone(s.Setup.Queues), i, i+1, queue)
	return &variant
}

func (s *Script) withoutQueue(i int) *Script {
	variant := s.edited(func(o *op.Op) bool {
		keep := !o.Code.OnUsers() || o.Queue != i
		if o.Queue > i {
			o.Queue--
		}
		return keep
	})
	variant.Setup.Queues = slices.Delete(slices.Clone(s.Setup.Queues), i, i+1)
	return variant
}

// changes yields a copy of value for each edit that makes a difference.
func changes[T any](value T, edits []func(*T)) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, edit := range edits {
			changed := value
			if edit(&changed); !reflect.DeepEqual(changed, value) && !yield(changed) {
				return
			}
		}
	}
}

func without[V any](m map[string]V, key string) map[string]V {
	m = maps.Clone(m)
	delete(m, key)
	return m
}

func withoutFurtherTypes(r *capacity.Resource) {
	*r = capacity.Resource{MemoryMB: r.MemoryMB, VCores: r.VCores}
}

func plainerQueues(queue capacity.Queue) iter.Seq[capacity.Queue] {
	edits := []func(*capacity.Queue){
		func(q *capacity.Queue) { q.Calculator = capacity.DefaultCalculator },
		func(q *capacity.Queue) { q.Formula = capacity.Trunk },
		func(q *capacity.Queue) { q.Factor = 1 },
		func(q *capacity.Queue) { withoutFurtherTypes(&q.MinAllocation) },
	}
	for _, user := range slices.Sorted(maps.Keys(queue.Weights)) {
		edits = append(edits, func(q *capacity.Queue) { q.Weights = without(q.Weights, user) })
	}
	for _, name := range slices.Sorted(maps.Keys(queue.Partitions)) {
		if name != capacity.DefaultPartition {
			edits = append(edits, func(q *capacity.Queue) { q.Partitions = without(q.Partitions, name) })
		}
	}
	return changes(queue, edits)
}

func plainerSetup(s *Script, yield func(*Script) bool) {
	for i := range s.Setup.Queues {
		if !yield(s.withoutQueue(i)) {
			return
		}
	}
	for i, queue := range s.Setup.Queues {
		for plainer := range plainerQueues(queue) {
			if !yield(s.withQueue(i, plainer)) {
				return
			}
		}
	}
	if variant := *s; s.Setup.Cluster.RegistrationWait > 0 {
		variant.Setup.Cluster.RegistrationWait = 0
		yield(&variant)
	}
}

func plainerOps(o op.Op) iter.Seq[op.Op] {
	edits := []func(*op.Op){
		func(o *op.Op) { o.Mode = capacity.RespectExclusivity },
		func(o *op.Op) { withoutFurtherTypes(&o.Amount) },
	}
	if o.Settings != nil {
		for plainer := range plainerQueues(*o.Settings) {
			edits = append(edits, func(o *op.Op) { o.Settings = &plainer })
		}
	}
	if o.Node != nil {
		for plainer := range changes(*o.Node, []func(*capacity.Node){
			func(n *capacity.Node) { n.Allocated = capacity.Resource{} },
			func(n *capacity.Node) { n.Utilized = capacity.Resource{} },
			func(n *capacity.Node) { n.Overcommit = 0 },
			func(n *capacity.Node) { n.Partition = capacity.DefaultPartition },
			func(n *capacity.Node) { withoutFurtherTypes(&n.Total) },
		}) {
			edits = append(edits, func(o *op.Op) { o.Node = &plainer })
		}
	}
	return changes(o, edits)
}

func plainerArguments(s *Script, yield func(*Script) bool) {
	for i, step := range s.Steps {
		if step.Kind != Call || len(s.Steps) > few {
			continue
		}
		for plainer := range plainerOps(*step.Op) {
			if !yield(s.replacing(i, Step{Op: &plainer})) {
				return
			}
		}
	}
}
