// Package dump reads what a ResourceManager serves under /ws/v1/cluster: the
// answers of /scheduler, /nodes and /apps, as JSON or XML, from Hadoop 2.6 to 3.5.
//
// Both formats become the same tree of elements, so that each field is read in
// one place. A field that an older Hadoop lacks is left unknown, and never zero.
package dump

import (
	"fmt"
	"strconv"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/hadoopconf"
)

// Unknown stands for a count that was not served.
const Unknown = -1

// State is what one ResourceManager served.
type State struct {
	Scheduler    *Queue // the root; nil if it was not given
	Nodes        []Node
	Applications []Application // the oldest first
	HasNodes     bool
	HasApps      bool

	// Configs are the ResourceManager's own files, which yield to Scheduler.
	Configs  []hadoopconf.File
	Sources  []string // all that was read, for the reader to see
	Warnings []string

	types  *capacity.Types
	source string // of Scheduler
	seen   map[string]bool
}

// New returns an empty state, which adds the resource types that it meets to types.
func New(types *capacity.Types) *State { return &State{types: types, seen: map[string]bool{}} }

// add reads one answer. Several of /apps or /nodes add up, as the pages of a listing do.
func (s *State) add(a answer) error {
	r, source, kind := &reader{State: s}, a.source, a.kind()
	root, err := parse(a, r.takeRecord)
	if err == nil && kind == schedulerAnswer {
		if s.Scheduler != nil {
			return fmt.Errorf("%s and %s are both answers of /scheduler: give only one", s.source, source)
		}
		s.Scheduler, s.source = r.scheduler(root.child("scheduler").child("schedulerInfo")), source
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s %w", source, err)
	case kind == exception:
		message := root.child("RemoteException").text("message")
		return fmt.Errorf("%s is an error from the ResourceManager, not its state: %.300q", source, message)
	case r.err != nil:
		return fmt.Errorf("%s: %w", source, r.err)
	}
	s.settleApplications()
	s.HasNodes, s.HasApps = s.HasNodes || kind == nodesAnswer, s.HasApps || kind == appsAnswer
	s.Sources = append(s.Sources, source)
	return nil
}

// takeRecord reads a node, an application or a leaf's users as soon as they are complete, so
// that the tree need not keep them. It reports whether the element may go.
func (r *reader) takeRecord(e *element, depth int) (taken bool) {
	switch {
	case e.name == "user" && len(e.children) > 0:
		r.users = append(r.users, r.user(e))
		return true
	case e.name == "users":
		e.value, e.children = strconv.Itoa(len(r.usersOfLeaves)), nil
		r.usersOfLeaves, r.users = append(r.usersOfLeaves, r.users), nil
		return false
	case depth > 1 || e.name != "node" && e.name != "app":
		return false
	}
	id := e.text("id")
	switch {
	case id == "":
		r.fail("one %s has no id, so this is not a ResourceManager's answer", e.name)
	case r.seen[id] && e.name == "app":
	case e.name == "app":
		r.seen[id] = true
		r.Applications = append(r.Applications, r.application(e))
	default:
		// A node that was lost and came back can be listed in both states.
		if n := r.node(e); !r.seen[n.State+id] {
			r.seen[n.State+id] = true
			r.Nodes = append(r.Nodes, n)
		}
	}
	return true
}
