package properties

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/properties/internal/scenario"
)

var iteration = &guarantee{
	name:      "iteration",
	statement: "while others change nodes, a scan lists each node that is there throughout once, and any other at most once, in a state that it had meanwhile",
	lacking:   needsOneOf(op.Iterate, op.Filter, op.Sorted, op.Lookup),
	vacuous:   scansAlone,
}

func scansAlone(e *evidence) string {
	if e.overlapped == 0 {
		return "no scan overlapped a change"
	}
	return ""
}

// version is a state of a node, nil if absent, and when it could be seen: from
// the call of the write that made it until the return of the next.
type version struct {
	node        *capacity.Node
	from, until int64
}

// watch runs workers that own what they change, so that each node's versions
// follow from its owner's tape.
func (t *trial) watch(workers [][]op.Op) error {
	history, err := t.subject.Record(t.ctx, op.Compile(workers...))
	if err != nil {
		return err
	}
	ops, results := slices.Concat(workers...), slices.Concat(history...)
	if !slices.ContainsFunc(ops, func(o op.Op) bool { return o.Code.Writes() || o.Code == op.Advance }) {
		for i := range ops {
			t.judge(&ops[i], &results[i])
		}
		return nil
	}

	t.stirred = t.stirred || len(workers) > 1
	versions := map[string][]version{}
	for node := range t.model.Nodes().All() {
		versions[node.ID] = []version{{node, 0, math.MaxInt64}}
	}
	for i := range ops {
		o, result := &ops[i], &results[i]
		if o.Code.Writes() || o.Code == op.Advance {
			t.judge(o, result)
		}
		if id := scenario.Target(o); o.Code.Writes() && o.Code.OnNodes() {
			if versions[id] == nil {
				versions[id] = []version{{}}
			}
			versions[id][len(versions[id])-1].until = result.Return
			versions[id] = append(versions[id], version{t.model.Nodes().Node(id), result.Call, math.MaxInt64})
		}
	}
	for i := range ops {
		t.noteWrite(&ops[i]) // it may have come after every advance
		if code := ops[i].Code; code == op.GetNode || op.Lookup <= code && code <= op.Best {
			t.judgeScan(&ops[i], &results[i], versions)
		}
	}
	return nil
}

func (t *trial) judgeScan(o *op.Op, got *op.Result, versions map[string][]version) {
	possible, overlapped := map[string][]*capacity.Node{}, false
	for id, all := range versions {
		for _, v := range all {
			if v.from < got.Return && got.Call < v.until {
				possible[id] = append(possible[id], v.node)
			}
		}
		overlapped = overlapped || len(possible[id]) > 1
	}
	if overlapped {
		t.tally(iteration).overlapped++
	}
	if expected, actual := scanFlaw(o, got, possible); t.fails(iteration, expected == "") {
		t.violate(iteration, scenario.Tell(o), expected, actual)
	}
	if o.Code == op.Sorted || o.Code == op.Best {
		t.judgeOrder(o, got.Nodes, overlapped)
	}
}

// scanFlaw returns the first thing wrong with a scan, given the states that
// each node may have had during it.
func scanFlaw(o *op.Op, got *op.Result, possible map[string][]*capacity.Node) (expected, actual string) {
	if got.Err != "" {
		return "no error", scenario.Answer(o.Code, got)
	}
	may, must := wanted(o, got.Nodes, possible)
	listed := map[string]bool{}
	for _, node := range got.Nodes {
		switch had := slices.ContainsFunc(possible[node.ID], func(n *capacity.Node) bool { return n != nil && *n == *node }); {
		case listed[node.ID]:
			return "each node at most once", scenario.Name(node.ID) + " twice"
		case !had:
			return "each node in a state that it had during the scan", scenario.TellNode(node)
		case !may(node):
			return "only the nodes that were asked for", scenario.TellNode(node)
		}
		listed[node.ID] = true
	}
	for _, id := range slices.Sorted(maps.Keys(possible)) {
		if !listed[id] && !slices.ContainsFunc(possible[id], func(n *capacity.Node) bool { return n == nil || !must(n) }) {
			return scenario.Name(id) + ", which belonged there throughout", "a list without it: " + ids(got.Nodes)
		}
	}
	return "", ""
}

// wanted returns which nodes a scan may list, and which it must.
func wanted(o *op.Op, listed []*capacity.Node, possible map[string][]*capacity.Node) (may, must func(*capacity.Node) bool) {
	may = func(*capacity.Node) bool { return true }
	switch {
	case o.Code == op.GetNode:
		may = func(n *capacity.Node) bool { return n.ID == o.Name }
	case o.Code == op.Filter:
		may = func(n *capacity.Node) bool { return op.HasRoom(n, o.Partition, o.Amount) }
	case o.Code == op.Best && len(listed) >= o.Count:
		return may, func(n *capacity.Node) bool {
			return len(listed) > 0 && o.Sort.Comparator()(n, listed[len(listed)-1]) < 0
		}
	case o.Code == op.Lookup && o.Name != "*":
		onHost := func(n *capacity.Node) bool { return n != nil && n.Host == o.Name }
		may = func(n *capacity.Node) bool { return onHost(n) || n.Rack == o.Name }
		for _, states := range possible {
			if slices.ContainsFunc(states, onHost) { // a host hides a rack of its name
				return may, onHost
			}
		}
	}
	return may, may
}

func ids(nodes []*capacity.Node) string {
	var names []string
	for _, node := range nodes {
		names = append(names, scenario.Name(node.ID))
	}
	return "[" + strings.Join(names, " ") + "]"
}
