package trace

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
)

const totalsNote = "the trace gives only each application's memory-seconds and vcore-seconds, so it is taken to " +
	"ask at once for its average, in the smallest containers of that shape, and to have no master. " +
	"Its real bursts are unknown, so the harm of stale limits is an estimate"

func (r *reader) readApps(text *bufio.Reader) error { return dump.EachRecord(text, r.addTotals) }

func (r *reader) addTotals(line int, app dump.Record) error {
	if latest := max(app.Submit, app.Launch, app.End); latest > MaxTime.Milliseconds() {
		return fmt.Errorf("the time %d is beyond the limit of 70 years, in milliseconds", latest)
	}
	if looksLikeSeconds(millis(app.Submit)) {
		return fmt.Errorf("the submission time %d looks like seconds, and must be in milliseconds", app.Submit)
	}
	ran := span{millis(max(app.Submit, app.Launch)), millis(app.End)}
	if reason := skipReason(app, ran); reason != "" {
		r.skip(line, reason)
		return nil
	}
	r.note(totalsNote)
	if app.Launch == 0 {
		r.note("where an application has no launch time, the time that it waited counts as time that it ran")
	}
	if !app.HasEnded {
		r.note(runningNote)
	}
	if app.Partition != capacity.DefaultPartition {
		r.note(labelsNote)
	}
	user := r.user(app.User)
	job := Job{File: r.file, Line: line, Submit: millis(app.Submit), User: user, Group: user, Queue: r.name(app.Queue)}
	job.Tasks = tasksOf(app, r.step, ran.end-ran.start)
	return r.record(app.ID, job, ran)
}

func skipReason(app dump.Record, ran span) string {
	switch {
	case app.Submit == 0:
		return "the submission time is unknown"
	case !app.HasTotals:
		return "it lacks memorySeconds or vcoreSeconds, which a ResourceManager gives from Hadoop 2.6 on"
	case app.MemorySeconds == 0:
		return "it never held a container"
	case ran.end <= ran.start:
		return "the run time is unknown or zero"
	case float64(max(app.MemorySeconds, app.VCoreSeconds))/(ran.end-ran.start).Seconds() >= capacity.MaxAmount/2:
		return "its totals are more than any cluster could give in its run time"
	}
	return ""
}

// tasksOf makes containers that add up to the application's memory-seconds, and
// nearly to its vcore-seconds. The whole allocations in its average last for the
// run time, and one more lasts for a part of it. Rounding each container up
// instead would nearly double the load of an application that averages 1.1.
func tasksOf(app dump.Record, step capacity.Resource, runTime time.Duration) []Task {
	allocations, fraction := math.Modf(float64(app.MemorySeconds) / float64(step.MemoryMB) / runTime.Seconds())
	coreSteps := float64(app.VCoreSeconds) / float64(step.VCores) / runTime.Seconds()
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
