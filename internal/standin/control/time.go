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

// alarm sends the time on a channel, or starts a goroutine. It is guarded by channels.
type alarm struct {
	ring    chan time.Time
	work    func()
	period  time.Duration // is zero unless it repeats
	stop    func() bool
	setting int // counts the changes, so that a real timer which was too late to stop does nothing
}

func (a *alarm) arm(d time.Duration) {
	if a.work != nil {
		a.stop = schedule.GoAfter(d, a.work)
		return
	}
	setting := a.setting
	a.stop = schedule.After(d, func() {
		channels.Lock()
		defer channels.Unlock()
		if a.setting != setting {
			return
		}
		(&sending[time.Time]{to: a.ring, value: Now()}).clause().perform()
		if a.period > 0 {
			a.arm(a.period)
		}
	})
}

// disarm reports whether it was still to ring. As since Go 1.23, a time that nobody has received is taken back.
func (a *alarm) disarm() bool {
	a.setting++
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
