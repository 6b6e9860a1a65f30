// Package dump reads what a ResourceManager serves under /ws/v1/cluster: the
// answers of /scheduler, /nodes and /apps, as JSON or XML, from Hadoop 2.6 to 3.5.
//
// Every command reads them here. Answers may be compressed, follow one another in a file
// or lie in a folder. Both formats become the same tree of elements, so that each field
// is read in one place. A field that an older Hadoop lacks is left unknown, and never zero.
package dump

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/internal/hadoopconf"
	"github.com/headroom/headroom/internal/textfile"
)

// Unknown stands for a count that was not served.
const Unknown = -1

// State is what one ResourceManager served.
type State struct {
	Scheduler *Queue // It is the root queue, or nil if the answer of /scheduler was not given.
	Nodes     []Node
	HasNodes  bool
	HasApps   bool
	Exclusive map[string]bool // It says of each label that /get-node-labels lists whether it is exclusive.
	// ServesConfig is set if /scheduler-conf answered, as it does only where the configuration is in a store.
	ServesConfig bool

	// Configs are the ResourceManager's own files. Where they disagree with Scheduler, Scheduler wins.
	Configs  []hadoopconf.File
	Sources  []string // It names everything that was read, so that a report can show it.
	Warnings []string

	types        *capacity.Types
	source       string          // Scheduler was read from here.
	version      string          // This is the version that /info gave.
	nodes        map[string]bool // It holds the state and id of each node that has been read.
	applications []Application
	apps         map[string]int // It gives each application's index in applications, by id.
}

// New returns an empty state, which adds the resource types that it meets to types.
func New(types *capacity.Types) *State {
	return &State{types: types, nodes: map[string]bool{}, apps: map[string]int{}, Exclusive: map[string]bool{}}
}

// ShowsUsage reports whether an answer says what runs in the queues.
func (s *State) ShowsUsage() bool { return s.Scheduler != nil || s.HasApps }

// Add reads a text whose kind is not Other. Answers of /apps or /nodes add up, as the pages of a listing do.
func (s *State) Add(source string, text *bufio.Reader) error {
	r, head := &reader{State: s, reading: source}, textfile.Head(text)
	form := formOf(head)
	s.HasNodes, s.HasApps = s.HasNodes || form.kind == NodesAnswer, s.HasApps || form.kind == AppsAnswer
	s.Sources = append(s.Sources, source)
	b := builder{wanted: fields, take: r.take}
	// This fails past its limit, where an io.LimitedReader would make the text look cut short.
	bounded := http.MaxBytesReader(nil, io.NopCloser(text), maxBytes)
	return b.parse(bounded, isXML(head), form.bare)
}

// EachRecord visits the applications of /apps in the order of the text, with the line
// on which each begins. It keeps none, so the text may be larger than memory.
func EachRecord(text *bufio.Reader, visit func(line int, record Record) error) error {
	r, head := new(reader), textfile.Head(text)
	bare := formOf(head).bare
	if KindOf(head) == Other {
		bare = "app"
	}
	b := builder{wanted: recordFields, take: func(e *element, at opening) (bool, error) {
		if at.depth <= 1 && e.name == "app" {
			if record := r.record(e); r.err == nil {
				r.err = visit(at.line, record)
			}
			return true, r.err
		}
		return at.depth == 0, servedError(e)
	}}
	return b.parse(text, isXML(head), bare)
}

func servedError(e *element) error {
	if e.name != "RemoteException" {
		return nil
	}
	return fmt.Errorf("it is an error from the ResourceManager, not its state: %.300q", e.text("message"))
}

// take reads a node, an application or a leaf's users as soon as they are complete, so
// that the tree need not keep them. It reports whether the element may go.
func (r *reader) take(e *element, at opening) (taken bool, err error) {
	switch {
	case e.name == "user" && len(e.children) > 0:
		r.users = append(r.users, r.user(e))
	case e.name == "users":
		e.value, e.children = strconv.Itoa(len(r.usersOfLeaves)), nil
		r.usersOfLeaves, r.users = append(r.usersOfLeaves, r.users), nil
		return false, r.err
	case at.depth <= 1 && e.name == "app":
		r.addApplication(r.application(e))
	case at.depth <= 1 && e.name == "node":
		// A node that was lost and came back can be listed in both states.
		if n := r.node(e); !r.nodes[n.State+n.ID] {
			r.nodes[n.State+n.ID] = true
			r.Nodes = append(r.Nodes, n)
		}
	case at.depth <= 1 && e.name == "nodeLabelInfo":
		r.Exclusive[e.text("name")] = e.text("exclusivity") != "false"
	case at.depth > 0:
		return false, nil
	case e.name == "scheduler" && r.Scheduler != nil:
		r.fail("it is an answer of /scheduler, and so is %s: give only one", r.source)
	case e.name == "scheduler":
		r.Scheduler, r.source = r.scheduler(e.child("schedulerInfo")), r.reading
	case e.name == "clusterInfo":
		r.version = e.text("resourceManagerVersion")
	default:
		r.HasNodes, r.HasApps = r.HasNodes || e.name == "nodes", r.HasApps || e.name == "apps"
		return true, servedError(e)
	}
	return true, r.err
}

// addApplication adds an application. Dumps may overlap, so of two rows for one application it keeps the later. If
// their times are equal, it keeps the one that is read last.
func (s *State) addApplication(a Application) {
	if i, repeated := s.apps[a.ID]; !repeated || a.ID == "" {
		s.apps[a.ID] = len(s.applications)
		s.applications = append(s.applications, a)
	} else if a.End >= s.applications[i].End {
		s.applications[i] = a
	}
}
