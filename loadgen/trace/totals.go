package trace

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

const totalsNote = "the trace gives only each application's memory-seconds and vcore-seconds, so it is taken to " +
	"ask at once for its average, in the smallest containers of that shape, and to have no master. " +
	"Its real bursts are unknown, so the harm of stale limits is an estimate"

// totals are what the ResourceManager tells of one application. Unknown values are zero.
type totals struct {
	line                   int
	id, user, queue        string
	submit, launch, finish time.Duration
	stillRunning           bool
	labelled               bool
	counted                bool // it has the next two
	memorySeconds          int64
	vcoreSeconds           int64
}

const maxResourceSeconds = 1e18

func (r *reader) addTotals(app *totals) error {
	if looksLikeSeconds(app.submit) {
		return fmt.Errorf("the submission time %d looks like seconds, and must be in milliseconds",
			app.submit.Milliseconds())
	}
	ran := span{max(app.submit, app.launch), app.finish}
	if reason := app.skipReason(ran); reason != "" {
		r.skip(app.line, reason)
		return nil
	}
	r.note(totalsNote)
	if app.launch == 0 {
		r.note("where an application has no launch time, the time that it waited counts as time that it ran")
	}
	if app.stillRunning {
		r.note(runningNote)
	}
	if app.labelled {
		r.note(labelsNote)
	}
	user := r.user(app.user)
	job := Job{File: r.file, Line: app.line, Submit: app.submit, User: user, Group: user, Queue: r.name(app.queue)}
	job.Tasks = app.tasks(r.step, ran.end-ran.start)
	return r.record(app.id, job, ran)
}

func (app *totals) skipReason(ran span) string {
	switch {
	case app.submit == 0:
		return "the submission time is unknown"
	case !app.counted:
		return "it lacks memorySeconds or vcoreSeconds, which a ResourceManager gives from Hadoop 2.6 on"
	case app.memorySeconds == 0:
		return "it never held a container"
	case ran.end <= ran.start:
		return "the run time is unknown or zero"
	case float64(max(app.memorySeconds, app.vcoreSeconds))/(ran.end-ran.start).Seconds() >= capacity.MaxAmount/2:
		return "its totals are more than any cluster could give in its run time"
	}
	return ""
}

// tasks makes containers that add up to the application's memory-seconds, and
// nearly to its vcore-seconds. The whole allocations in its average last for the
// run time, and one more lasts for a part of it. Rounding each container up
// instead would nearly double the load of an application that averages 1.1.
func (app *totals) tasks(step capacity.Resource, runTime time.Duration) []Task {
	allocations, fraction := math.Modf(float64(app.memorySeconds) / float64(step.MemoryMB) / runTime.Seconds())
	coreSteps := float64(app.vcoreSeconds) / float64(step.VCores) / runTime.Seconds()
	partTime := time.Duration(fraction * float64(runTime)).Round(time.Millisecond)
	if allocations == 0 {
		cores := min(math.Round(coreSteps/fraction), math.MaxInt32)
		return spread(step, 1, max(1, int64(cores)), max(partTime, time.Millisecond))
	}
	tasks := spread(step, int64(allocations), max(1, int64(math.Round(coreSteps-fraction))), runTime)
	if partTime > 0 {
		tasks = append(tasks, spread(step, 1, 1, partTime)...)
	}
	return tasks
}

// spread deals steps of memory and of vcores evenly to as many containers as can have one of each.
func spread(step capacity.Resource, memorySteps, coreSteps int64, duration time.Duration) []Task {
	containers := min(memorySteps, coreSteps)
	small := capacity.Resource{
		MemoryMB: memorySteps / containers * step.MemoryMB,
		VCores:   coreSteps / containers * step.VCores,
	}
	// Only the more plentiful resource can have steps left over.
	large, leftOver := small, max(memorySteps, coreSteps)%containers
	if memorySteps > coreSteps {
		large.MemoryMB += step.MemoryMB
	} else {
		large.VCores += step.VCores
	}
	tasks := []Task{
		{Size: large, Count: int(leftOver), Duration: duration},
		{Size: small, Count: int(containers - leftOver), Duration: duration},
	}
	return slices.DeleteFunc(tasks, func(t Task) bool { return t.Count == 0 })
}
