package engine

import (
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/possible"
	"github.com/headroom/headroom/properties/internal/script"
)

// LinearizeEachNode judges the reads of a race against each other. A list need not
// be of one instant, but what it says of any one node is a read of that node. So if
// Node has returned n1, a later All may omit n1 only if somebody has removed it.
func (j Judge) LinearizeEachNode(h *History) {
	var writes, reads []porcupine.Operation
	for _, each := range h.racing {
		switch o := each.Input.(*op.Op); {
		case o.Code.OnNodes() && o.Code.Writes():
			writes = append(writes, each)
		case o.Code.Spec().Answer.ListsNodes() && each.Output.(*op.Result).Err == "":
			reads = append(reads, each)
		}
	}
	if len(reads) == 0 {
		return
	}
	ever, written := possible.Nodes{}, []string{}
	for node := range h.start.Nodes().All() {
		ever[node.ID] = append(ever[node.ID], node)
	}
	for _, write := range writes {
		o := write.Input.(*op.Op)
		written, ever[script.Target(o)] = append(written, script.Target(o)), append(ever[script.Target(o)], o.Node)
	}
	slices.Sort(written)
	for _, id := range slices.Compact(written) {
		isOther := func(write porcupine.Operation) bool { return script.Target(write.Input.(*op.Op)) != id }
		j.linearizeNode(id, j.modelOfNode(id, h.start, ever), slices.DeleteFunc(slices.Clone(writes), isOther), reads)
	}
}

func (j Judge) linearizeNode(id string, model porcupine.Model, writes, reads []porcupine.Operation) {
	verdictWith := func(reads []porcupine.Operation) porcupine.CheckResult {
		return searchForOrder(model, slices.Concat(writes, reads))
	}
	verdict := verdictWith(reads)
	if verdict == porcupine.Unknown {
		j.Evidence().Undecided++
	}
	// If no order explains even the writes alone, another property reports that, and the reads are not to blame.
	if !j.Fails(verdict != porcupine.Illegal || verdictWith(nil) == porcupine.Illegal) {
		return
	}
	last := 0
	for verdictWith(reads[:last+1]) != porcupine.Illegal && last < len(reads)-1 {
		last++
	}
	o, got := reads[last].Input.(*op.Op), reads[last].Output.(*op.Result)
	actual := "an answer without it"
	if i := slices.IndexFunc(got.Nodes, func(node *capacity.Node) bool { return node.ID == id }); i >= 0 {
		actual = script.TellNode(got.Nodes[i])
	}
	j.Violate(script.Tell(o), "a state of "+script.Name(id)+" that fits one order of the other calls on it", actual).Op = o
}

// modelOfNode returns a model for Porcupine whose state is a tracker with only that one node.
func (j Judge) modelOfNode(id string, whole *script.Model, ever possible.Nodes) porcupine.Model {
	start := script.NewModel(replay.Setup{})
	if node := whole.Nodes().Node(id); node != nil {
		start.Do(&op.Op{Code: op.AddNode, Node: node})
	}
	standardOrder := j.Offer.Has(replay.StandardBestOrder)
	return porcupine.Model{
		Init: func() any { return start },
		Step: func(state, input, output any) (bool, any) {
			m, o, got := state.(*script.Model), input.(*op.Op), output.(*op.Result)
			if !o.Code.Writes() {
				return ever.Shows(o, got.Nodes, id, m.Nodes().Node(id), standardOrder), m
			}
			m = m.Clone()
			return j.same(new(m.Do(o)), got), m
		},
		Equal: func(a, b any) bool { return a.(*script.Model).Equal(b.(*script.Model)) },
	}
}
