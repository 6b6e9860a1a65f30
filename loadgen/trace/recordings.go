package trace

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
)

const runningNote = "a job that was still running is simulated for as long as it had run"

type span struct{ start, end time.Duration }

// record adds a job that ran through a span. Of two rows with one id it keeps
// the one that ends later: dumps overlap, and a ResourceManager that restarts
// logs its finished applications again.
func (r *reader) record(id string, job Job, ran span) error {
	if job.tooLarge() {
		r.skip(job.Line, tooManyContainers)
		return nil
	}
	if i, repeated := r.jobOf[id]; repeated {
		if ran.end > r.spans[i].end {
			job, r.Jobs[i] = r.Jobs[i], job
			r.spans[i] = ran
		}
		r.Skip(&job, "another row describes the same job")
		return nil
	}
	if id != "" {
		r.jobOf[strings.Clone(id)] = len(r.Jobs)
	}
	r.spans = append(r.spans, ran)
	return r.add(job, 1)
}

// peak returns the most of each resource that the recorded jobs held at once.
func (r *reader) peak() (peak capacity.Resource) {
	type change struct {
		at     time.Duration
		task   *Task
		starts int // It is 1 where the task starts and 0 where it ends, so that ends sort first.
	}
	var changes []change
	for i, ran := range r.spans {
		for k := range r.Jobs[i].Tasks {
			task := &r.Jobs[i].Tasks[k]
			changes = append(changes, change{ran.start, task, 1}, change{ran.start + task.Duration, task, 0})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), a.starts-b.starts) })
	var held capacity.Resource
	for _, c := range changes {
		amount := c.task.Size.Most(r.minAllocation).RoundUp(r.minAllocation).Scale(float64(c.task.Count))
		if c.starts == 1 {
			held = held.Add(amount)
			peak = peak.Most(held)
		} else {
			held = held.Sub(amount)
		}
	}
	return peak
}
