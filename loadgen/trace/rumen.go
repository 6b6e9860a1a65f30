package trace

import (
	"bufio"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/headroom/headroom/capacity"
)

// maxRumenTasks bounds memory, since Rumen lists every container by itself.
const maxRumenTasks = 10_000_000

// rumenJob is one MapReduce job, as Rumen's TraceBuilder makes it from the job's history.
type rumenJob struct {
	ID      scalar      `json:"jobID"`
	User    scalar      `json:"user"`
	Queue   scalar      `json:"queue"`
	Submit  scalar      `json:"submitTime"`
	Maps    []rumenTask `json:"mapTasks"`
	Reduces []rumenTask `json:"reduceTasks"`
	// The sizes come from the job's properties. Its own jobMapMB and jobReduceMB are no use, since they can be the
	// size of the JVM's heap.
	Properties struct {
		MapMemory    scalar `json:"mapreduce.map.memory.mb"`
		MapCores     scalar `json:"mapreduce.map.cpu.vcores"`
		ReduceMemory scalar `json:"mapreduce.reduce.memory.mb"`
		ReduceCores  scalar `json:"mapreduce.reduce.cpu.vcores"`
		MasterMemory scalar `json:"yarn.app.mapreduce.am.resource.mb"`
		MasterCores  scalar `json:"yarn.app.mapreduce.am.resource.cpu-vcores"`
	} `json:"jobProperties"`
}

type rumenTask struct {
	Attempts []struct {
		Result scalar `json:"result"`
		Host   scalar `json:"hostName"`
		Start  scalar `json:"startTime"`
		Finish scalar `json:"finishTime"`
	} `json:"attempts"`
}

func (r *reader) readRumen(text *bufio.Reader) error { return eachRecord(text, r.addRumenJob) }

func (r *reader) addRumenJob(line int, j *rumenJob) error {
	if j.ID == "" && j.Maps == nil {
		return errors.New("the object has neither jobID nor mapTasks, so it is not of a Rumen trace")
	}
	r.taskCount += len(j.Maps) + len(j.Reduces)
	if r.taskCount > maxRumenTasks {
		return fmt.Errorf("the trace has more tasks than the limit of %d", maxRumenTasks)
	}
	var n numbers
	p, user := &j.Properties, r.user(j.User.text())
	job := Job{
		Line:   line,
		Submit: n.knownMillis("submitTime", j.Submit),
		User:   user,
		Group:  user,
		Queue:  r.name(j.Queue.text()),
		Master: r.rumenSize(p.MasterMemory, p.MasterCores),
		Tasks:  make([]Task, 0, len(j.Maps)+len(j.Reduces)),
	}
	addTasks := func(tasks []rumenTask, memory, cores scalar, reduce bool) {
		for _, task := range tasks {
			if duration := r.rumenDuration(&n, task); duration > 0 {
				size := r.rumenSize(memory, cores)
				job.Tasks = append(job.Tasks, Task{Size: size, Count: 1, Duration: duration, Reduce: reduce})
			}
		}
	}
	addTasks(j.Maps, p.MapMemory, p.MapCores, false)
	addTasks(j.Reduces, p.ReduceMemory, p.ReduceCores, true)
	switch submit := j.Submit.text(); {
	case n.err != nil:
		return n.err
	case submit == "" || submit == "-1": // Zero is a real time in a trace that was made to begin there.
		r.skip(line, "the submission time is unknown")
	case len(job.Tasks) == 0:
		r.skip(line, "none of its tasks ran")
	default:
		if len(r.Jobs) == 0 && looksLikeSeconds(job.Submit) {
			r.note("the times look like seconds, but are read as milliseconds, which Rumen writes")
		}
		r.note("each task runs once, as long as its successful or else its last attempt, " +
			"and the reduces follow the last map")
		return r.add(job, 1)
	}
	return nil
}

// rumenDuration returns how long a task's successful attempt ran, or else its last one. It returns zero if none ran.
// It also adds the host of every attempt to the trace's nodes.
func (r *reader) rumenDuration(n *numbers, task rumenTask) (duration time.Duration) {
	succeeded := false
	for _, attempt := range task.Attempts {
		if host := attempt.Host.text(); host != "" {
			n.fail(r.addNode(slsNodeAt(host)))
		}
		start := n.knownMillis("an attempt's startTime", unfolded(attempt.Start))
		finish := n.knownMillis("an attempt's finishTime", unfolded(attempt.Finish))
		startKnown := start > 0 || attempt.Start.text() == "0"
		if startKnown && finish > start && !succeeded {
			duration = finish - start
			succeeded = attempt.Result.text() == "SUCCESS"
		}
	}
	if duration == 0 {
		r.note("a task with no attempt that ran is left out")
	}
	return duration
}

// unfolded turns any time below zero into -1, which means unknown. Rumen's Folder tool shifts a -1 as if it were a
// real time.
func unfolded(at scalar) scalar {
	if millis, err := strconv.ParseInt(at.text(), 10, 64); err == nil && millis < 0 {
		return "-1"
	}
	return at
}

// rumenSize reads two of a job's properties. They are as it was configured, so
// they may be absent, or be -1 or a variable where MapReduce works the size out.
func (r *reader) rumenSize(memory, cores scalar) capacity.Resource {
	size := slsContainer
	if mb, err := strconv.ParseInt(memory.text(), 10, 32); err == nil && mb > 0 {
		size.MemoryMB = mb
	} else {
		r.note("a container whose memory the job's properties do not give has 1 GiB, as in SLS")
	}
	if vcores, err := strconv.ParseInt(cores.text(), 10, 32); err == nil && vcores > 0 {
		size.VCores = vcores
	}
	return size
}
