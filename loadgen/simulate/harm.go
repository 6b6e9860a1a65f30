package simulate

import (
	"cmp"
	"time"

	"github.com/headroom/headroom/results"
)

const (
	// The hour slides by a minute at a time.
	minutesInPeriod = 60
	// fewestGrants keeps one wrong grant in an hour of three containers from counting as a third.
	fewestGrants = 1000
)

// harmMeter finds the worst period, as [results.Harm] defines it. Nothing that it
// counts moves before the first wrong decision, or for a job that gets none.
//
// Take a job that is wrongly refused at 0:10 and ends at 0:30, and another from 5:00
// to 5:20. The clock runs for 40 minutes, so the period is from 0:10 to 5:20, and what
// was wrongly idle is divided by 40 minutes, whatever ran before, between or after.
type harmMeter struct {
	wronged int    // So many jobs in the cluster have been wrongly refused.
	total   mark   // These are the totals up to now.
	minutes []mark // These are the totals at each whole minute of the clock's last hour.
	worst   *results.Harm
}

// mark holds totals since the first wrong decision.
type mark struct {
	at, clock           time.Duration
	idle                float64 // This is in cluster-seconds.
	grants, wrongGrants int64
}

// treatment is what has been decided about one job.
type treatment struct {
	uncounted int64 // Its grants collect here for as long as all its decisions are right.
	misjudged bool
	wronged   bool // It has been wrongly refused.
}

// decide counts a decision about a container that fits. Any other decision changes nothing, and
// is repeated after each write to its queue, so counting it would measure those writes.
func (h *harmMeter) decide(job *treatment, granted, deserved bool, now time.Duration) {
	if granted {
		job.uncounted++
	}
	job.misjudged = job.misjudged || granted != deserved
	if !job.misjudged {
		return
	}
	if h.minutes == nil {
		h.minutes = []mark{{at: now}}
	}
	h.total.at = now
	h.total.grants += job.uncounted
	job.uncounted = 0
	switch {
	case granted && !deserved:
		h.total.wrongGrants++
	case deserved && !granted && !job.wronged:
		job.wronged = true
		h.wronged++
	}
}

func (h *harmMeter) leave(job *treatment) {
	if job.wronged {
		h.wronged--
	}
}

// elapse lets time pass, during all of which the given share of the cluster is wrongly idle.
func (h *harmMeter) elapse(now, d time.Duration, idle float64) {
	if h.wronged == 0 && idle == 0 {
		return
	}
	// Of a long stretch in which nothing changes, the hours in the middle are like the last one.
	const enough = 2 * minutesInPeriod * time.Minute
	if d > 2*enough {
		h.elapse(now, enough, idle)
		h.elapse(now+enough+(d-2*enough).Truncate(time.Minute), enough+(d-2*enough)%time.Minute, idle)
		return
	}
	for end := now + d; now < end; {
		step := min(end-now, time.Minute-h.total.clock%time.Minute)
		now += step
		h.total.at = now
		h.total.clock += step
		h.total.idle += idle * step.Seconds()
		if h.total.clock%time.Minute != 0 {
			continue
		}
		if len(h.minutes) == minutesInPeriod {
			h.consider(time.Hour)
			h.minutes = h.minutes[1:]
		}
		h.minutes = append(h.minutes, h.total)
	}
}

// consider weighs the period from the oldest mark until now, as one of the given length.
func (h *harmMeter) consider(length time.Duration) {
	from, to := h.minutes[0], h.total
	period := results.Harm{From: rounded(from.at.Seconds()), To: rounded(to.at.Seconds())}
	if length > 0 {
		period.Seconds = rounded(length.Seconds())
		period.WronglyIdle = rounded((to.idle - from.idle) / length.Seconds())
	}
	grants := max(to.grants-from.grants, fewestGrants)
	period.WrongGrants = rounded(float64(to.wrongGrants-from.wrongGrants) / float64(grants))
	earlier := *cmp.Or(h.worst, &period)
	if period.Share() <= earlier.Share() {
		period.From, period.To, period.Seconds = earlier.From, earlier.To, earlier.Seconds
	}
	period.WronglyIdle = max(period.WronglyIdle, earlier.WronglyIdle)
	period.WrongGrants = max(period.WrongGrants, earlier.WrongGrants)
	h.worst = &period
}

// worstPeriod may be called once the run has ended. It returns nil if no decision was wrong.
func (h *harmMeter) worstPeriod() *results.Harm {
	if h.minutes != nil {
		h.consider(min(h.total.clock, time.Hour))
	}
	return h.worst
}
