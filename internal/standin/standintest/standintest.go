// Package standintest holds a stand-in to the real thing, on the same generated calls.
package standintest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/headroom/headroom/internal/schedule"
)

// Calls draws some calls, makes them, and notes what they return.
type Calls func(random *rand.Rand, note func(...any))

// Compare plays the real calls in Go's own virtual time, and the others under a schedule.
func Compare(t *testing.T, real, standIn Calls) {
	t.Helper()
	for seed := range uint64(200) {
		var want, got []string
		play := func(calls Calls, notes *[]string) {
			calls(rand.New(rand.NewPCG(seed, 0)), func(values ...any) { *notes = append(*notes, fmt.Sprintln(values...)) })
		}
		synctest.Test(t, func(*testing.T) { play(real, &want) })
		_, failure := schedule.Do(seed, false, func(*schedule.Run) { play(standIn, &got) })
		if failure != nil || len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("seed %d: the stand-in gave %q with the failure %v, and the real one %q", seed, got, failure, want)
		}
	}
}

// Panic returns what a function panics with, or nil.
func Panic(f func()) (cause any) {
	defer func() { cause = recover() }()
	f()
	return nil
}
