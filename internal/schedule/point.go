package schedule

import "slices"

const (
	// A thread that passes longestTurn points in a row may be spinning while it waits for another, so it gives way.
	longestTurn = 400
	// If this many points pass while no operation begins or ends, all threads are taken to be spinning.
	longestOperation = 2_000_000
)

// Point is a place at which another thread may take over.
func Point() {
	if r := Current(); r != nil {
		r.point(false)
	}
}

// FinePoint is a Point between computing a value and assigning it. There are so many of these that only a quarter
// of the schedules pause at them.
func FinePoint() {
	if r := active.Load(); r != nil && r.pausesAtAssignments && isInside() {
		r.point(false)
	}
}

// GiveWay is a Point at which the thread waits for another by spinning.
func GiveWay() {
	if r := Current(); r != nil {
		r.point(r.oneIn(2))
	} else {
		yield()
	}
}

// TryFailed is a Point at which the thread found a lock taken. In most schedules, the thread gives way at half of
// these. But a lock that tries several times before it blocks would then hardly ever block. So in the schedules
// that pause at assignments, this is an ordinary Point, and the thread usually goes on trying.
func TryFailed() {
	if r := Current(); r != nil {
		r.point(!r.pausesAtAssignments && r.oneIn(2))
	}
}

// Pin stands in for the runtime's procPin. It returns the thread's processor, and no point pauses the thread until Unpin.
func Pin() int {
	r := Current()
	if r == nil {
		return 0
	}
	r.point(false)
	r.pinned++
	if r.Migrates {
		return r.Rand.IntN(r.Processors)
	}
	return max(r.running.number, -1-r.running.number) % r.Processors
}

// Unpin stands in for the runtime's procUnpin.
func Unpin() {
	if r := Current(); r != nil {
		r.pinned--
	}
}

// point decides whether the running thread gives way here, and if so hands the baton to a random thread that can
// run. A thread whose pauseEvery is 8 is paused at one point in 8, on average. If must is set, or the thread's turn
// has been very long, it always gives way, but it does not count as paused.
func (r *Run) point(must bool) {
	r.noteWork()
	if len(r.threads) == 1 || r.pinned > 0 {
		return
	}
	t := r.running
	t.turn++
	spins := must || t.turn%longestTurn == 0
	if !spins && (t.pauseEvery == 0 || !r.oneIn(t.pauseEvery)) {
		return
	}
	r.mayJump()
	if other := r.chooseOther(false); other != nil {
		t.paused = !spins
		r.switchTo(other)
	}
}

func (r *Run) noteWork() {
	r.pointsSinceTick++
	if r.pointsSinceTick%64 == 0 {
		r.lookAtProgress()
	}
}

func (r *Run) lookAtProgress() {
	r.noteProgress()
	if r.pointsSinceTick <= longestOperation {
		return
	}
	if r.running.isGoroutine() && !slices.ContainsFunc(r.threads, (*Thread).waitsForAnswer) {
		r.fail(Uncontrolled, "the goroutine at "+site()+" never comes to rest", "")
	}
	r.fail(Deadlock, "every thread spins, and no operation ends", stack())
}

// waitsForAnswer reports whether the thread is in the middle of an operation, other than an advance of the clock.
func (t *Thread) waitsForAnswer() bool { return t.ticks%2 == 1 && !t.passesTime }

// Until blocks the caller until a condition holds, as for a lock.
func Until(ready func() bool) {
	if r := Current(); r != nil {
		r.await(ready)
	} else {
		pollOutside(ready)
	}
}

func (r *Run) await(ready func() bool) {
	if ready() {
		return
	}
	t := r.running
	t.ready = ready
	if next := r.next(); next != t {
		r.switchTo(next)
	} else {
		t.ready = nil
	}
}

func (r *Run) switchTo(other *Thread) {
	t := r.running
	r.noteSwitch(r.site())
	r.pausedAt = t.reached
	r.handTo(other)
	t.park()
}

func (r *Run) noteSwitch(site string) {
	t := r.running
	r.ticks++
	r.Switches = append(r.Switches, Switch{t.number, r.ticks, t.ready != nil, site, t.origin})
}

// chooseOther returns a random thread that can run, other than the running one, or nil. The nth candidate replaces
// the choice with probability 1/n, which makes all candidates equally likely.
func (r *Run) chooseOther(skipsPaused bool) (chosen *Thread) {
	candidates := 0
	// Testing a thread's condition may wake an outsider, which then joins the list, so the length is read each
	// time.
	for i := 0; i < len(r.threads); i++ {
		t := r.threads[i]
		if t == r.running || skipsPaused && t.paused || !t.canRun() {
			continue
		}
		candidates++
		if candidates == 1 || r.oneIn(candidates) {
			chosen = t
		}
	}
	return chosen
}

// next returns the thread to run after the running one has blocked or ended. It may return the blocked thread
// itself, if a timer or an outsider has unblocked it.
func (r *Run) next() *Thread {
	r.mayJump()
	if r.longPauses && !r.oneIn(16) {
		if t := r.chooseOther(true); t != nil {
			return t
		}
	}
	for {
		if t := r.anyThatCanRun(); t != nil {
			return t
		}
		if hasOutsiders() {
			yield() // An outsider may be about to unblock a thread.
			if t := r.anyThatCanRun(); t != nil {
				return t
			}
		}
		if !r.skipToNextTimer() {
			return r.awaitOutsiders()
		}
	}
}

func (r *Run) anyThatCanRun() *Thread {
	if t := r.chooseOther(false); t != nil {
		return t
	}
	if t := r.running; t.ready != nil && t.ready() {
		return t
	}
	return nil
}
