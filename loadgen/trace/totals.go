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
	job.Tasks = tasksOf(app, r.minAllocation, ran.end-ran.start)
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

// tasksOf makes containers that add up to the application's memory-seconds, and nearly to its vcore-seconds. The whole
// minimum allocations in its average last for the run time, and one more lasts for a part of it.
//
// For example, an application that averaged 1.1 minimum allocations for 100 s gets one container for 100 s and one for
// 10 s. Rounding up to two containers for 100 s would nearly double its load.
func tasksOf(app dump.Record, unit capacity.Resource, runTime time.Duration) []Task {
	allocations, fraction := math.Modf(float64(app.MemorySeconds) / float64(unit.MemoryMB) / runTime.Seconds())
	coreUnits := float64(app.VCoreSeconds) / float64(unit.VCores) / runTime.Seconds()
	partTime := time.Duration(fraction * float64(runTime)).Round(time.Millisecond)
	if allocations == 0 {
		cores := min(math.Round(coreUnits/fraction), math.MaxInt32)
		return spread(unit, 1, max(1, int64(cores)), max(partTime, time.Millisecond))
	}
	tasks := spread(unit, int64(allocations), max(1, int64(math.Round(coreUnits-fraction))), runTime)
	if partTime > 0 {
		tasks = append(tasks, spread(unit, 1, 1, partTime)...)
	}
	return tasks
}

// spread deals units of memory and of vcores, each the size of the minimum allocation, evenly to as many containers as
// can have one of each. For example, 7 units of memory and 3 of vcores make three containers, with 3, 2 and 2 units of
// memory.
func spread(unit capacity.Resource, memoryUnits, coreUnits int64, duration time.Duration) []Task {
	containers := min(memoryUnits, coreUnits)
	small := capacity.Resource{
		MemoryMB: memoryUnits / containers * unit.MemoryMB,
		VCores:   coreUnits / containers * unit.VCores,
	}
	// Only the more plentiful resource can have units left over.
	large, leftOver := small, max(memoryUnits, coreUnits)%containers
	if memoryUnits > coreUnits {
		large.MemoryMB += unit.MemoryMB
	} else {
		large.VCores += unit.VCores
	}
	tasks := []Task{
		{Size: large, Count: int(leftOver), Duration: duration},
		{Size: small, Count: int(containers - leftOver), Duration: duration},
	}
	return slices.DeleteFunc(tasks, func(t Task) bool { return t.Count == 0 })
}
