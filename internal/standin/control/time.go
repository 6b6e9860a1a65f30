package control

import (
	"time"

	"github.com/headroom/headroom/internal/schedule"
)

// These stand in for the functions of package time.

func Now() time.Time                  { return schedule.Now() }
func Since(t time.Time) time.Duration { return Now().Sub(t) }
func Until(t time.Time) time.Duration { return t.Sub(Now()) }

func After(d time.Duration) <-chan time.Time { return NewTimer(d).C }

func Sleep(d time.Duration) {
	if d > 0 {
		Receive(After(d))
	}
}

func Tick(d time.Duration) <-chan time.Time {
	if d <= 0 {
		return nil
	}
	return NewTicker(d).C
}

// alarm is what a Timer or a Ticker does when it is due: it sends the time on ring, or runs work in a new
// goroutine. The mutex channels guards its fields.
type alarm struct {
	ring chan time.Time
	work func()
	// period is zero unless the alarm repeats.
	period time.Duration
	stop   func() bool
	// generation grows at each stop or reset. Outside a run, a real timer may fire after it was stopped. It then
	// finds a newer generation and does nothing.
	generation int
}

func (a *alarm) arm(d time.Duration) {
	if a.work != nil {
		a.stop = schedule.GoAfter(d, a.work)
		return
	}
	generation := a.generation
	a.stop = schedule.After(d, func() {
		channels.Lock()
		defer channels.Unlock()
		if a.generation != generation {
			return
		}
		(&sending[time.Time]{to: a.ring, value: Now()}).clause().perform()
		if a.period > 0 {
			a.arm(a.period)
		}
	})
}

// disarm stops the alarm, and reports whether it was still pending. A time that was sent but not yet received is
// taken back and counts as pending, as it does in Go 1.23 and later.
func (a *alarm) disarm() bool {
	a.generation++
	wasSet := a.stop != nil && a.stop()
	a.stop = nil
	return (&receiving[time.Time]{from: a.ring}).try() || wasSet
}

func (a *alarm) cancel() bool {
	schedule.Point()
	channels.Lock()
	defer channels.Unlock()
	return a.disarm()
}

func (a *alarm) set(d, period time.Duration) (wasSet bool) {
	schedule.Point()
	channels.Lock()
	defer channels.Unlock()
	wasSet, a.period = a.disarm(), period
	if d <= 0 && a.work == nil {
		(&sending[time.Time]{to: a.ring, value: Now()}).clause().perform()
	} else {
		a.arm(d)
	}
	return wasSet
}

// Timer stands in for [time.Timer].
type Timer struct {
	C     <-chan time.Time
	alarm *alarm
}

// NewTimer stands in for [time.NewTimer].
func NewTimer(d time.Duration) *Timer {
	ring := make(chan time.Time, 1)
	t := &Timer{ring, &alarm{ring: ring}}
	t.Reset(d)
	return t
}

// AfterFunc stands in for [time.AfterFunc].
func AfterFunc(d time.Duration, f func()) *Timer {
	t := &Timer{alarm: &alarm{work: f}}
	t.Reset(d)
	return t
}

func (t *Timer) Stop() bool                 { return t.alarm.cancel() }
func (t *Timer) Reset(d time.Duration) bool { return t.alarm.set(d, 0) }

// Ticker stands in for [time.Ticker].
type Ticker struct {
	C     <-chan time.Time
	alarm *alarm
}

// NewTicker stands in for [time.NewTicker].
func NewTicker(d time.Duration) *Ticker {
	ring := make(chan time.Time, 1)
	t := &Ticker{ring, &alarm{ring: ring}}
	t.Reset(d)
	return t
}

func (t *Ticker) Stop() {
	if t.alarm != nil {
		t.alarm.cancel()
	}
}

func (t *Ticker) Reset(d time.Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker")
	}
	t.alarm.set(d, d)
}
