package schedule

import (
	"slices"
	"time"
)

// timeline is a run's virtual time. It serves package time and the implementation's Clock alike.
//
// It moves in three ways. An advance moves it by a given amount. If every thread is
// blocked it skips to the next timer. And during a race it may jump there at any
// point, so that background work meets the workers, and its own next turn.
type timeline struct {
	began   time.Time
	elapsed time.Duration
	drift   time.Duration // grows with each reading, so that a wait by spinning ends
	waited  time.Duration // was skipped since the last Tick
	timers  []*timer      // by due time, then by age
	jumps   int           // that the race may still make
}

type timer struct {
	due  time.Duration
	fire func(*Run)
	// A timer that an operation set from package time may be its timeout, until the owner's next tick.
	owner      *Thread
	ownerTicks int
}

func (t *timer) isTimeout() bool { return t.owner != nil && t.owner.ticks == t.ownerTicks }

// nextTimeline begins at a whole minute, later than anything that the process has read.
func nextTimeline() timeline {
	began := time.Now().Truncate(time.Hour).Add(2 * time.Hour)
	if latest != nil {
		began = latest.began.Add(latest.elapsed + latest.drift).Truncate(time.Minute).Add(time.Minute)
	}
	return timeline{began: began}
}

// latest is the timeline of the last run.
var latest *timeline

func (r *Run) drawJumps() int {
	const most = 3
	if r.oneIn(2) {
		return 0
	}
	return 1 + r.Rand.IntN(most)
}

// mayJump never causes a timeout, which would blame code for the pause that the schedule gave it.
func (r *Run) mayJump() {
	if r.jumps > 0 && len(r.timers) > 0 && !r.timers[0].isTimeout() && r.oneIn(2) {
		r.jumps--
		r.fireNext()
	}
}

// MayFireTimer lets the next timer fire in half of the schedules, so that what the caller does next meets its work.
func (r *Run) MayFireTimer() {
	r.jumps = 1
	r.mayJump()
	r.jumps = 0
}

// skipToNextTimer reports whether there was one, and it was worth waiting for.
// A ticker must not keep a deadlock alive.
func (r *Run) skipToNextTimer() bool {
	const longestWait = time.Minute
	if len(r.timers) == 0 || r.waited > longestWait {
		return false
	}
	r.waited += r.timers[0].due - r.elapsed
	r.fireNext()
	return true
}

func (r *Run) fireNext() {
	r.noteWork()
	t := r.timers[0]
	r.timers, r.elapsed = slices.Delete(r.timers, 0, 1), t.due
	t.fire(r)
}

func (r *Run) setTimer(d time.Duration, mayTimeOut bool, fire func(*Run)) (stop func() bool) {
	const never = 100 * 365 * 24 * time.Hour
	t := &timer{due: r.elapsed + min(max(d, 0), never), fire: fire}
	if mayTimeOut && r.running.ticks%2 == 1 {
		t.owner, t.ownerTicks = r.running, r.running.ticks
	}
	at := len(r.timers)
	for at > 0 && r.timers[at-1].due > t.due {
		at--
	}
	r.timers = slices.Insert(r.timers, at, t)
	return func() bool {
		if Current() != r { // its run is over, and it will never fire
			return true
		}
		waiting := len(r.timers)
		r.timers = slices.DeleteFunc(r.timers, func(each *timer) bool { return each == t })
		return len(r.timers) < waiting
	}
}

// After calls fire once d has passed. That happens between two threads' turns, so it must reach no point.
func After(d time.Duration, fire func()) (stop func() bool) {
	if r := Current(); r != nil {
		return r.setTimer(d, true, func(*Run) { fire() })
	}
	return time.AfterFunc(d, fire).Stop
}

// GoAfter starts a goroutine once d has passed.
func GoAfter(d time.Duration, work func()) (stop func() bool) { return goAfter(d, true, work) }

func goAfter(d time.Duration, mayTimeOut bool, work func()) (stop func() bool) {
	r := Current()
	if r == nil {
		origin := site()
		return time.AfterFunc(d, func() { goOutside(work, origin) }).Stop
	}
	origin := r.site()
	return r.setTimer(d, mayTimeOut, func(r *Run) { r.spawn(work, origin) })
}

// Now stands in for [time.Now].
func Now() time.Time {
	r := Current()
	if r == nil {
		return time.Now()
	}
	r.drift += time.Microsecond
	return r.began.Add(r.elapsed + r.drift)
}

// Clock is the one that an implementation is given under a schedule.
type Clock struct{}

// Now returns the Unix epoch plus the time that has passed in the run.
func (Clock) Now() time.Time {
	if r := active.Load(); r != nil {
		return time.Unix(0, 0).Add(r.elapsed)
	}
	return time.Unix(0, 0)
}

// AfterFunc calls f on a goroutine of its own, as a real clock does.
func (Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) { return goAfter(d, false, f) }

// Next returns how far off the next timer is, if there is one.
func (Clock) Next() (time.Duration, bool) {
	r := Current()
	if len(r.timers) == 0 {
		return 0, false
	}
	return r.timers[0].due - r.elapsed, true
}

// Advance returns once the implementation's goroutines have had d in which to work.
//
// Other workers may stay paused meanwhile, which is what finds a write that a refresh
// misses. But a goroutine that sleeps may be waiting for such a worker, and so lose
// its time. Then it gets d again, with nobody paused.
func (Clock) Advance(d time.Duration) {
	r := Current()
	me, everyoneRests := r.running, r.othersRest(r.running)
	me.passesTime = true
	var someSlept bool
	r.pass(d, func() bool {
		mayTimeOut := len(r.timers) > 0 && r.timers[0].isTimeout()
		if (mayTimeOut || slices.ContainsFunc(r.threads, (*Thread).isBusyGoroutine)) && !everyoneRests() {
			return false
		}
		someSlept = someSlept || slices.ContainsFunc(r.threads, (*Thread).isGoroutine)
		return true
	})
	if someSlept && r.racing > 0 {
		r.pass(d, everyoneRests)
	}
	me.passesTime = false
}

// isBusyGoroutine is true of one that waits for a lock too, since its work is not done.
func (t *Thread) isBusyGoroutine() bool { return t.isGoroutine() && (!t.asleep || t.canRun()) }

// pass moves time on by d, one timer after another, and only while a condition
// holds. Time that passes in any other way does not count towards d.
func (r *Run) pass(d time.Duration, mayMove func() bool) {
	for {
		r.await(mayMove)
		if len(r.timers) == 0 || r.timers[0].due-r.elapsed > d {
			r.elapsed += d
			return
		}
		d -= r.timers[0].due - r.elapsed
		r.fireNext()
	}
}
