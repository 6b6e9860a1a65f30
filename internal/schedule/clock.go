package schedule

import (
	"slices"
	"time"
)

// timeline is a run's virtual time. It serves package time and the implementation's Clock alike.
//
// It moves in three ways. An advance moves it by a given amount. If every thread is blocked, it skips to the next
// timer. During a race it may also jump to the next timer at a switch of threads, so that background work can
// overlap the workers, and even its own next run.
type timeline struct {
	began   time.Time
	elapsed time.Duration
	// drift grows by a microsecond at each call of Now, so that a loop which spins until some time does end.
	drift time.Duration
	// waited is how much time has been skipped since the last Tick because every thread was blocked.
	waited time.Duration
	// timers are sorted by due time, and the older of two equal ones comes first.
	timers []*timer
	// jumpsLeft is how many more times the current race may jump to the next timer.
	jumpsLeft int
}

type timer struct {
	due  time.Duration
	fire func(*Run)
	// owner is the thread that set the timer through package time during an operation, and ownerTicks is its count
	// of ticks then. Until that operation ends, the timer may be its timeout.
	owner      *Thread
	ownerTicks int
}

func (t *timer) isTimeout() bool { return t.owner != nil && t.owner.ticks == t.ownerTicks }

// nextTimeline returns the timeline for a new run. It begins at a whole minute that is later than any time that the
// process has read, so that time never goes backwards for a global variable.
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

// mayJump fires the next timer early half of the time, if the race has jumps left. It never fires a timeout,
// because that would blame the code for a pause that the schedule imposed.
func (r *Run) mayJump() {
	if r.jumpsLeft > 0 && len(r.timers) > 0 && !r.timers[0].isTimeout() && r.oneIn(2) {
		r.jumpsLeft--
		r.fireNext()
	}
}

// MayFireTimer fires the next timer in half of the schedules, so that its work can overlap what the caller does
// next.
func (r *Run) MayFireTimer() {
	r.jumpsLeft = 1
	r.mayJump()
	r.jumpsLeft = 0
}

// skipToNextTimer moves time to the next timer and fires it, and reports whether it did. It refuses once a minute
// has been skipped with no operation begun or ended, or else a ticker would hide a deadlock for ever.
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
		// If the timer's run is over, the timer will never fire, so it counts as stopped.
		if Current() != r {
			return true
		}
		waiting := len(r.timers)
		r.timers = slices.DeleteFunc(r.timers, func(each *timer) bool { return each == t })
		return len(r.timers) < waiting
	}
}

// After calls fire once d has passed. The scheduler calls fire between two threads' turns, so fire must not reach a
// point.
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

// Clock is the clock that an implementation is given under a schedule.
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

// Advance returns once the implementation's goroutines have had d of virtual time in which to work.
//
// Other workers may stay paused meanwhile, which is how the search finds a write that a refresh misses. But a
// sleeping goroutine may be waiting for such a paused worker, and then it could not use the time. So if the
// implementation had a goroutine during a race, d passes a second time, and only while no other thread can run.
func (Clock) Advance(d time.Duration) {
	r := Current()
	me, allOthersBlocked := r.running, r.othersBlocked(r.running)
	me.passesTime = true
	var someSlept bool
	r.pass(d, func() bool {
		mayTimeOut := len(r.timers) > 0 && r.timers[0].isTimeout()
		if (mayTimeOut || slices.ContainsFunc(r.threads, (*Thread).isBusyGoroutine)) && !allOthersBlocked() {
			return false
		}
		someSlept = someSlept || slices.ContainsFunc(r.threads, (*Thread).isGoroutine)
		return true
	})
	if someSlept && r.racing > 0 {
		r.pass(d, allOthersBlocked)
	}
	me.passesTime = false
}

// isBusyGoroutine reports whether the thread is one of the implementation's goroutines and has work to do. A
// goroutine that waits for a lock is busy, and one that sleeps on a channel is not.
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
