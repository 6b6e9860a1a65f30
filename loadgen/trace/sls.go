package trace

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/headroom/headroom/capacity"
)

// These are SLS's default sizes.
var (
	slsContainer = capacity.Resource{MemoryMB: 1024, VCores: 1}
	slsNode      = capacity.Resource{MemoryMB: 10240, VCores: 10}
)

// These are the kinds of application master that SLS simulates.
const (
	mapReduceJob = "mapreduce" // Its reduces follow its maps.
	dagJob       = "dag"       // It asks for each task after that task's delay.
	streamJob    = "stream"    // It asks again for each task that ends, until job.end.ms.
)

func (r *reader) readSLS(text *bufio.Reader) error {
	return eachObject(text, func(line int, o *object) error {
		switch {
		case o.has("num.nodes"):
			r.addSLSCluster(line, o)
		case o.has("job.tasks") || o.has("job.start.ms") || o.has("job.id"):
			r.addSLSJob(line, o)
		default:
			return errors.New("the object has neither job.tasks nor num.nodes, so it is not of an SLS trace")
		}
		return o.err
	})
}

func (r *reader) addSLSCluster(line int, o *object) {
	r.noteOddKeys(line, o, &clusterKeys)
	nodes := int(o.integer("num.nodes", 0, 0, MaxNodes))
	racks := min(o.count("num.racks"), nodes)
	for i := range nodes {
		o.fail(r.addNode(slsNodeAt(fmt.Sprintf("/rack%d/node%d", i%racks, i))))
	}
}

func (r *reader) addSLSJob(line int, o *object) {
	r.noteOddKeys(line, o, &jobKeys)
	user := cmp.Or(o.text("job.user", ""), "default")
	job := Job{
		Line:   line,
		Submit: o.millis("job.start.ms", 0),
		User:   user,
		Group:  user,
		Queue:  o.text("job.queue.name", ""),
		Master: r.slsResource(o, &jobKeys, slsContainer),
	}
	if o.text("job.label.expression", "") != "" {
		r.note(labelsNote)
	}
	kind := r.slsJobKind(o)
	if kind == streamJob {
		job.Lifetime = o.millis("job.end.ms", -time.Millisecond) - job.Submit
	}
	timeless := false
	for _, each := range o.list("job.tasks") {
		r.noteOddKeys(line, &each, &taskKeys)
		task := r.slsTask(&each, kind)
		job.Tasks = append(job.Tasks, task)
		timeless = timeless || task.Duration <= 0
	}
	switch {
	case len(job.Tasks) == 0:
		r.skip(line, "it has no tasks")
	case timeless:
		r.skip(line, "a task has no positive duration")
	case kind == streamJob && job.Lifetime <= 0:
		r.skip(line, "it is a stream job, and has no job.end.ms after its start")
	default:
		o.fail(r.add(job, o.count("job.count")))
	}
}

func (r *reader) slsJobKind(o *object) string {
	// SLS reads the first key, and its manual gives the second.
	kind := o.text("yarn.sls.am.type", o.text("am.type", mapReduceJob))
	if kind != mapReduceJob && !o.has("yarn.sls.am.type") {
		r.note("am.type is honoured here as SLS's manual describes it, but SLS itself reads yarn.sls.am.type")
	}
	if kind != mapReduceJob && kind != dagJob && kind != streamJob {
		r.note("a job whose type is not mapreduce, dag or stream is simulated as a dag")
		return dagJob
	}
	return kind
}

func (r *reader) slsTask(o *object, jobKind string) Task {
	task := Task{Size: r.slsResource(o, &taskKeys, slsContainer), Count: o.count("count"), Duration: taskDuration(o)}
	if delay := o.millis("container.request.delay", 0); jobKind == dagJob {
		task.Delay = delay
	} else if delay > 0 {
		r.note("container.request.delay has no effect unless the job's yarn.sls.am.type is dag, as in SLS")
	}
	if kind := o.text("container.type", "map"); jobKind == mapReduceJob {
		task.Reduce = kind == "reduce"
		if kind != "map" && kind != "reduce" {
			r.note("a task of a mapreduce job whose container.type is neither map nor reduce is simulated as a map")
		}
	}
	if host := o.text("container.host", ""); host != "" {
		o.fail(r.addNode(slsNodeAt(host)))
		r.note("locality is not simulated: a container runs on any node, whatever its container.host")
	}
	if o.text("container.execution.type", "GUARANTEED") != "GUARANTEED" {
		r.note("opportunistic containers are simulated as guaranteed ones")
	}
	if o.has("container.priority") || o.has("container.allocation.id") {
		r.note("container.priority and container.allocation.id have no effect: a job's tasks are served in their order")
	}
	return task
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
