// Package standintest tests that a stand-in behaves as the real thing does, by making the same generated calls on
// both.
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

// Compare fails the test unless the real calls and the stand-in's note the same results, for each of 200 seeds. The
// real calls run in the virtual time of package synctest, and the stand-in's run under a schedule.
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
