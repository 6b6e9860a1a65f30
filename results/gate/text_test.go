package gate

import (
	"strings"
	"testing"
)

func TestALossThatRoundsToZeroIsNoGain(t *testing.T) {
	for _, c := range []struct {
		kind Kind
		loss float64
		want string
	}{
		{Contention, -0.0004, " +0.0% "},
		{Contention, -0.0006, " -0.1% "},
		{Allocations, -0.0004, " +0.000 "},
		{Memory, -400, " +0kB "},
		{Memory, -600, " -1kB "},
	} {
		result := Result{Measures: []Measure{{Kind: c.kind, Rounds: 1, Loss: c.loss}}}
		if text := result.Text(); !strings.Contains(text, c.want) {
			t.Errorf("no %q in:\n%s", c.want, text)
		}
	}
}
