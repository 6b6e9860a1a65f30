package schedule

import "slices"

const (
	// A thread that has passed this many points in a row may be spinning for another.
	longestTurn = 400
	// With this many points and no operation begun or ended, all threads are spinning.
	longestOperation = 2_000_000
)

// Point is a place at which another thread may take over.
func Point() {
	if r := Current(); r != nil {
		r.point(false)
	}
}

// FinePoint is a Point between the two halves of a plain assignment. Only some
// schedules heed these, as there are many.
func FinePoint() {
	if r := active.Load(); r != nil && r.fine && isInside() {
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

// TryFailed is a Point at which the thread found a lock taken. It mostly gives way.
// But a lock that tries some number of times before it blocks would then never
// block, so in the schedules that heed every point the thread goes on trying.
func TryFailed() {
	if r := Current(); r != nil {
		r.point(!r.fine && r.oneIn(2))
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

// point is a step of a random walk, in which each thread has its own chance of being paused.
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
	r.idle++
	if r.idle%64 == 0 {
		r.lookAtProgress()
	}
}

func (r *Run) lookAtProgress() {
	r.reassureWatchdog()
	if r.idle <= longestOperation {
		return
	}
	if r.running.isGoroutine() && !slices.ContainsFunc(r.threads, (*Thread).waitsForAnswer) {
		r.fail(Uncontrolled, "the goroutine at "+site()+" never comes to rest", "")
	}
	r.fail(Deadlock, "every thread spins, and no operation ends", stack())
}

// waitsForAnswer reports whether the thread is inside the implementation.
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

// chooseOther returns any thread that can run but the running one, or nil.
func (r *Run) chooseOther(skipsPaused bool) (chosen *Thread) {
	candidates := 0
	// A thread's condition may wake another, which then joins the list.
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

// next returns the thread that follows one which has blocked or ended. It may be
// that same one, if time had to pass.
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
			yield() // one of them may be about to answer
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
