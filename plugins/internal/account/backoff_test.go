package account

import "testing"

func TestALongTryPaysForAFewShortOnes(t *testing.T) {
	var backoff Backoff
	for i, step := range []struct{ profit, pause int }{
		{-6, 1}, {-6, 3}, {-6, 7}, {-6, 15},
		{13, 3}, {-6, 0}, {-6, 0}, {-6, 1},
		{1 << 30, 0}, {-mostSavings, 0}, {-1, 1},
	} {
		backoff.Ended(step.profit)
		waited := 0
		for ; !backoff.Due(); waited++ {
			backoff.Wait()
		}
		if waited != step.pause {
			t.Errorf("try %d: it paused for %d writes, want %d", i, waited, step.pause)
		}
	}
}
