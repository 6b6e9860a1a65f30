package nodeset

import "github.com/headroom/headroom/capacity"

// Name says which of a node's names a lookup goes by.
type Name uint8

// A lookup tries the names in this order.
const (
	Host Name = iota
	Rack
)

// Names lists every Name.
var Names = [...]Name{Host, Rack}

// Of returns this name of node.
func (n Name) Of(node *capacity.Node) string {
	if n == Host {
		return node.Host
	}
	return node.Rack
}

// Groups finds entries by host and by rack. Its zero value is ready.
type Groups [len(Names)]map[string][]*Entry

// Add files e under one of its node's names.
func (g *Groups) Add(by Name, name string, e *Entry) {
	if g[by] == nil {
		g[by] = map[string][]*Entry{}
	}
	group := g[by][name]
	e.groupSlot[by] = int32(len(group))
	g[by][name] = append(group, e)
}

// Remove undoes Add.
func (g *Groups) Remove(by Name, name string, e *Entry) {
	group := g[by][name]
	last := len(group) - 1
	if last == 0 {
		delete(g[by], name)
		return
	}
	moved := group[last]
	group[e.groupSlot[by]], moved.groupSlot[by] = moved, e.groupSlot[by]
	group[last] = nil
	g[by][name] = group[:last]
}

// RackCount returns the number of nodes in a rack.
func (g *Groups) RackCount(rack string) int { return len(g[Rack][rack]) }

// Lookup returns the nodes on a host, or failing that in a rack.
func (g *Groups) Lookup(name string) []*capacity.Node {
	group := g[Host][name]
	if len(group) == 0 {
		group = g[Rack][name]
	}
	nodes := make([]*capacity.Node, 0, len(group))
	for _, e := range group {
		if node := e.Node(); node != nil {
			nodes = append(nodes, node)
		}
	}
	return nodes
}
