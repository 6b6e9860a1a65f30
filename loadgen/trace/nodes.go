package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/textfile"
)

const labelsNote = "node labels are not simulated: every node and job is in the default partition"

// ReadNodes replaces the trace's nodes with those of an SLS nodes file, or of
// the ResourceManager's /ws/v1/cluster/nodes, whose answers may lie in a folder.
func (t *Trace) ReadNodes(types *capacity.Types, path string) error {
	t.Nodes = nil
	r, served := newReader(t, types), dump.New(types)
	err := eachText(path, dump.NodesAnswer, func(path string, text *bufio.Reader) error {
		switch head := textfile.Head(text); {
		case dump.KindOf(head) == dump.NodesAnswer || dump.KindOf(head) == dump.Exception:
			return served.Add(path, text)
		case len(head) == 0 || jsonStart.Match(head) && dump.Mishap("it", head) == nil:
			return eachObject(text, r.addSLSRack)
		default:
			return cmp.Or(dump.Mishap("it", head), errNotNodes)
		}
	})
	if err == nil {
		err = textfile.In(path, r.addServedNodes(served))
	}
	if err == nil && len(t.Nodes) == 0 {
		return fmt.Errorf("%s holds no node that is running", path)
	}
	return err
}

var errNotNodes = errors.New("a nodes file is the answer of the ResourceManager's /ws/v1/cluster/nodes, " +
	`or holds SLS's objects such as {"rack": "r1", "nodes": [{"node": "n1"}]}, and this is neither`)

// addNode adds a node, unless the trace has one with that id already.
func (r *reader) addNode(node capacity.Node) error {
	switch {
	case r.nodeIDs[node.ID]:
	case len(r.Nodes) == MaxNodes:
		return fmt.Errorf("there are more nodes than the limit of %d", MaxNodes)
	default:
		r.nodeIDs[node.ID] = true
		r.Nodes = append(r.Nodes, node)
	}
	return nil
}

// slsNodeAt returns a node of SLS's default size, for a name such as /rack/host.
func slsNodeAt(id string) capacity.Node {
	return capacity.Node{ID: id, Host: path.Base(id), Rack: path.Dir(id), Total: slsNode}
}

func (r *reader) addSLSRack(line int, o *object) error {
	if !o.has("nodes") {
		return errNotNodes
	}
	r.noteOddKeys(line, o, &rackKeys)
	for _, each := range o.list("nodes") {
		r.noteOddKeys(line, &each, &nodeKeys)
		if each.text("labels", "") != "" {
			r.note(labelsNote)
		}
		// SLS calls a node with no name "null".
		node := slsNodeAt("/" + o.text("rack", "null") + "/" + each.text("node", "null"))
		node.Total = r.slsResource(&each, &nodeKeys, slsNode)
		o.fail(r.addNode(node))
	}
	return o.err
}

func (r *reader) addServedNodes(served *dump.State) error {
	idle := 0
	for _, n := range served.Nodes {
		if !n.IsSchedulable() {
			idle++
			continue
		}
		if n.Partition != capacity.DefaultPartition {
			r.note(labelsNote)
		}
		if n.Total.VCores == 0 && n.Total.MemoryMB > 0 {
			n.Total.VCores = n.Total.MemoryMB / slsContainer.MemoryMB
			r.note("a node whose vcores are not given has one for each GiB")
		}
		if err := r.addNode(capacity.Node{ID: n.ID, Host: n.Host, Rack: n.Rack, Total: n.Total}); err != nil {
			return err
		}
	}
	if idle > 0 {
		r.note(fmt.Sprintf("the cluster leaves out %s whose state is not RUNNING or DECOMMISSIONING",
			display.Plural(idle, "node")))
	}
	r.Notes = append(r.Notes, served.Warnings...)
	return nil
}
