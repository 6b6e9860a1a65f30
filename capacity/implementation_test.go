package capacity_test

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/headroom/headroom/capacity"
)

func TestPromiseInWords(t *testing.T) {
	const (
		exact     = "exact: every operation is linearizable"
		eventual  = "eventual: limits are exact within 1s of the last write"
		decisions = "; decisions are exact while no write is in flight"
		atomic    = "; try-allocate, may-assign and limits are linearizable, with writes in flight too"
		whole     = "; with one write since they settled, a limit is that of before it or after it"
	)
	for _, c := range []struct {
		promise Promise
		want    string
	}{
		{Promise{Guarantee: Exact}, exact},
		{Promise{Guarantee: Exact, ExactDecisions: true, AtomicDecisions: true}, exact},
		{Promise{Guarantee: Eventual, Deadline: time.Second, Slack: 0.5}, eventual},
		{Promise{Guarantee: Eventual, Deadline: time.Second, DeadlinePerUser: time.Millisecond}, eventual + ", and 1ms more for each user"},
		{Promise{Guarantee: Eventual, Deadline: time.Second, ExactDecisions: true}, eventual + decisions},
		{Promise{Guarantee: Eventual, Deadline: time.Second, AtomicDecisions: true}, eventual + atomic},
		{
			Promise{Guarantee: Eventual, Deadline: time.Second, ExactDecisions: true, AtomicDecisions: true},
			eventual + atomic,
		},
		{Promise{Guarantee: Eventual, Deadline: time.Second, WholeLimits: true}, eventual + whole},
		{Promise{Guarantee: Eventual, Deadline: time.Second, AtomicDecisions: true, WholeLimits: true}, eventual + atomic},
		{Promise{Guarantee: Bounded, Slack: 0.5}, "bounded: limits are exact whenever no write is in flight"},
		{
			Promise{Guarantee: Bounded, Deadline: time.Nanosecond, Slack: 0.0125},
			"bounded: limits are exact within 1ns of the last write, " +
				"and until then, between writes, usage is off by at most 1.25% of the queue",
		},
	} {
		if got := c.promise.String(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestGuaranteeNames(t *testing.T) {
	checkNames(t, map[Guarantee]string{Exact: "exact", Bounded: "bounded", Eventual: "eventual"})
}

func TestRealClockFollowsPackageTime(t *testing.T) {
	for _, c := range []struct {
		wait  time.Duration
		fired bool
	}{{time.Second - 1, false}, {time.Second, true}} {
		synctest.Test(t, func(t *testing.T) {
			clock, start := RealClock{}, time.Now()
			calls := make(chan struct{}, 1)
			stop := clock.AfterFunc(time.Second, func() { calls <- struct{}{} })
			time.Sleep(c.wait)
			synctest.Wait()
			if got := clock.Now().Sub(start); got != c.wait {
				t.Errorf("after %v the clock has moved by %v", c.wait, got)
			}
			if stopped := stop(); stopped == c.fired {
				t.Errorf("after %v, stopping a timer of 1s returns %t", c.wait, stopped)
			}
			time.Sleep(time.Hour)
			if fired := len(calls) == 1; fired != c.fired {
				t.Errorf("a timer of 1s that was stopped after %v: fired is %t", c.wait, fired)
			}
		})
	}
}
