package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/headroom/headroom/capacity"
)

// SLS's defaults.
var (
	slsContainer = capacity.Resource{MemoryMB: 1024, VCores: 1}
	slsNode      = capacity.Resource{MemoryMB: 10240, VCores: 10}
)

const labelsNote = "node labels are not simulated: every node and job is in the default partition"

type slsReader struct {
	*Trace
	types *capacity.Types
	known map[string]bool // the ids of Nodes
}

func (t *Trace) readSLS(types *capacity.Types, text *bufio.Reader) error {
	r := slsReader{t, types, map[string]bool{}}
	return eachObject(text, func(line int, o *object) error {
		switch {
		case o.has("workloads"):
			return errors.New("this is a SYNTH recipe, not a trace: give SLS JSON or SWF")
		case o.has("rack"):
			return errors.New("this is an SLS nodes file, not a trace")
		case o.has("num.nodes"):
			r.cluster(o)
		case o.has("job.tasks") || o.has("job.start.ms") || o.has("job.id"):
			r.job(line, o)
		default:
			return errors.New("the object has neither job.tasks nor num.nodes, so it is not of an SLS trace")
		}
		return *o.err
	})
}

// ReadNodes replaces the trace's nodes with those of an SLS nodes file.
func (t *Trace) ReadNodes(types *capacity.Types, path string) error {
	t.Nodes = nil
	r := slsReader{t, types, map[string]bool{}}
	err := withText(path, func(text *bufio.Reader) error { return eachObject(text, r.rack) })
	if err == nil && len(t.Nodes) == 0 {
		return fmt.Errorf("%s holds no node", path)
	}
	return err
}

func (r slsReader) rack(_ int, o *object) error {
	if !o.has("nodes") {
		return errors.New(`an SLS nodes file holds objects such as {"rack": "r1", "nodes": [{"node": "n1"}]}, and this one has no "nodes"`)
	}
	for _, node := range o.list("nodes") {
		if node.text("labels", "") != "" {
			r.note(labelsNote)
		}
		// SLS calls a node with no name "null".
		r.node(o, "/"+o.text("rack", "null")+"/"+node.text("node", "null"), node.resource(r.types, "", slsNode, "node", "labels"))
	}
	return *o.err
}

func (r slsReader) node(o *object, id string, total capacity.Resource) {
	switch {
	case r.known[id]:
	case len(r.Nodes) == MaxNodes:
		o.fail(fmt.Errorf("there are more nodes than the limit of %d", MaxNodes))
	default:
		r.known[id] = true
		r.Nodes = append(r.Nodes, capacity.Node{ID: id, Host: path.Base(id), Rack: path.Dir(id), Total: total})
	}
}

func (r slsReader) cluster(o *object) {
	nodes := int(o.integer("num.nodes", 0, 0, MaxNodes))
	racks := min(o.count("num.racks"), nodes)
	for i := range nodes {
		r.node(o, fmt.Sprintf("/rack%d/node%d", i%racks, i), slsNode)
	}
}

func (r slsReader) job(line int, o *object) {
	job := Job{
		Line: line, Submit: o.millis("job.start.ms", 0), User: cmp.Or(o.text("job.user", ""), "default"), Queue: o.text("job.queue.name", ""),
		Master: o.resource(r.types, "am.", slsContainer, "type"),
	}
	job.Group = job.User
	if o.text("job.label.expression", "") != "" {
		r.note(labelsNote)
	}
	// SLS reads the first key, and its manual gives the second.
	staged := o.text("yarn.sls.am.type", o.text("am.type", "mapreduce")) == "mapreduce"
	timeless := false
	for _, each := range o.list("job.tasks") {
		task := r.task(&each)
		task.Reduce = staged && task.Reduce
		job.Tasks, timeless = append(job.Tasks, task), timeless || task.Duration <= 0
	}
	switch {
	case len(job.Tasks) == 0:
		r.Skip(line, "it has no tasks")
	case timeless:
		r.Skip(line, "a task has no positive duration")
	default:
		o.fail(r.add(job, o.count("job.count")))
	}
}

func (r slsReader) task(o *object) Task {
	if host := o.text("container.host", ""); host != "" {
		r.node(o, host, slsNode)
		r.note("locality is not simulated: a container runs on any node, whatever its container.host")
	}
	if o.text("container.execution.type", "GUARANTEED") != "GUARANTEED" {
		r.note("opportunistic containers are simulated as guaranteed ones")
	}
	return Task{
		Size: o.resource(r.types, "container.", slsContainer, "host", "type", "priority", "execution.type",
			"allocation.id", "request.delay", "duration.ms", "start.ms", "end.ms"),
		Count: o.count("count"), Duration: taskDuration(o), Delay: o.millis("container.request.delay", 0),
		Reduce: o.text("container.type", "map") == "reduce",
	}
}

func taskDuration(o *object) time.Duration {
	for _, key := range []string{"container.duration.ms", "duration.ms"} {
		if o.has(key) {
			return o.millis(key, -MaxTime)
		}
	}
	if !o.has("container.start.ms") || !o.has("container.end.ms") {
		return 0
	}
	return o.millis("container.end.ms", -time.Millisecond) - o.millis("container.start.ms", -time.Millisecond)
}
