package engine

import (
	"math"
	"slices"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/script"
)

// Scan is a list of nodes that was read while other workers changed them.
type Scan struct {
	*op.Op
	Got *op.Result
	// Possible holds, for each id, the states that the node may have had during the scan. A nil state means that
	// the node was absent.
	Possible map[string][]*capacity.Node
	// Overlapped is set if any node has more than one possible state.
	Overlapped bool
}

// version is one state of a node, which is nil if the node is absent. A reader may see it from the call of the
// write that made it until the return of the next write.
type version struct {
	node        *capacity.Node
	from, until int64
}

func changesState(o op.Op) bool { return o.Code.Writes() || o.Code == op.Advance }

// watch runs workers that own what they change, so that each node's versions
// follow from its owner's tape.
func (p *Playback) watch(workers [][]op.Op) error {
	history, err := p.Subject.Record(p.Context, op.Compile(workers...))
	if err != nil {
		return err
	}
	ops, results := slices.Concat(workers...), slices.Concat(history...)
	if !slices.ContainsFunc(ops, changesState) {
		for i := range ops {
			p.judge(&ops[i], &results[i])
		}
		return nil
	}

	timeline := p.newTimeline(workers, history)
	show(p, timeline, func(g *Guarantee) func(Judge, *Timeline) { return g.OnWatch })

	p.afterLoad = p.afterLoad || len(workers) > 1
	versions := map[string][]version{}
	for node := range p.Model.Nodes().All() {
		versions[node.ID] = []version{{node, 0, math.MaxInt64}}
	}
	for i := range ops {
		o, result := &ops[i], &results[i]
		if changesState(*o) {
			p.judge(o, result)
		}
		if id := script.Target(o); o.Code.Writes() && o.Code.OnNodes() {
			if versions[id] == nil {
				versions[id] = []version{{}}
			}
			versions[id][len(versions[id])-1].until = result.Return
			versions[id] = append(versions[id], version{p.Model.Nodes().Node(id), result.Call, math.MaxInt64})
		}
	}
	for i := range ops {
		// Any write may have come after the last advance of the clock, so its deadline starts only now.
		p.noteWrite(&ops[i])
		if ops[i].Code.Spec().Answer.ListsNodes() {
			p.asked = &ops[i]
			show(p, newScan(&ops[i], &results[i], versions), func(g *Guarantee) func(Judge, *Scan) { return g.OnScan })
		}
	}
	return nil
}

func newScan(o *op.Op, got *op.Result, versions map[string][]version) *Scan {
	scan := &Scan{Op: o, Got: got, Possible: map[string][]*capacity.Node{}}
	for id, all := range versions {
		for _, v := range all {
			if v.from < got.Return && got.Call < v.until {
				scan.Possible[id] = append(scan.Possible[id], v.node)
			}
		}
		scan.Overlapped = scan.Overlapped || len(scan.Possible[id]) > 1
	}
	return scan
}
