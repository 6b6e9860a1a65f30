package trace

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Bursts generates the built-in trace, which is the same every time. Up to forty
// users share 2,000 processors for an hour, at about three fifths of capacity.
// Each comes now and then with a burst of a few jobs, so that the queue is by
// turns empty, held by one user and fought over.
func Bursts() *Trace {
	const users, bursts, span = 40, 120, time.Hour
	t := &Trace{Name: "built-in", Format: "generated", Processors: 2000}
	random := rand.New(rand.NewPCG(1, 1))
	between := func(low, high time.Duration) time.Duration {
		return low + time.Duration(random.Int64N(int64(high-low))).Truncate(time.Millisecond)
	}
	for range bursts {
		user := min(random.IntN(users), random.IntN(users)) // The first users come most often.
		at := between(0, span)
		for range 1 + random.IntN(5) {
			at += between(0, 5*time.Second)
			count := 25 << random.IntN(6)
			duration := between(10*time.Second, 80*time.Second)
			t.Jobs = append(t.Jobs, Job{
				Submit: at,
				User:   fmt.Sprintf("user%d", user+1),
				Group:  fmt.Sprintf("group%d", user%4+1),
				Tasks:  []Task{{Size: Processor, Count: count, Duration: duration}},
			})
		}
	}
	return t
}
