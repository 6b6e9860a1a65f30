package sharded

import (
	"math/bits"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// cooldown is how many writes go straight to the ledger after a decision needed
// exact totals. While users sit at their limits, slack costs more than it saves.
const cooldown = 256

// ledger holds what the shards have published under one set of rules.
type ledger struct {
	rules      *account.Rules
	partitions []partition // by number
	// holders has a bit for each shard that is holding. It is cleared only after
	// the shard has published, so a reader that finds it clear and then locks
	// has all of that shard's finished writes in totals.
	holders []atomic.Uint64

	_       [64]byte // keeps writers off the line that every read needs
	mu      spinLock // guards the rest, and all writes to holders and partitions
	holding int32    // the number of holders
	cooling int32    // writes until a shard may hold again
	totals  account.Totals
}

func newLedger(rules *account.Rules, options Options) *ledger {
	l := &ledger{
		rules: rules, totals: account.NewTotals(rules),
		partitions: make([]partition, len(rules.Of)), holders: make([]atomic.Uint64, (options.Shards+63)/64),
	}
	for n, rule := range rules.Of {
		l.partitions[n].allowance = allowanceOf(rule.Slack(options.Slack), options.Shards, rules.Calculator)
	}
	return l
}

// allowanceOf returns one shard's part of the slack.
func allowanceOf(slack capacity.Slack, shards int, calculator capacity.Calculator) allowance {
	var amount capacity.Resource
	for i := range capacity.Dimensions {
		amount = amount.With(i, min(slack.Amount.At(i)/int64(shards), maxAllowance))
		if i > 0 && calculator == capacity.DefaultCalculator {
			amount = amount.With(i, maxAllowance) // no limit depends on it
		}
	}
	return allowance{narrow(amount), min(slack.Shares/int64(shards), maxShareAllowance)}
}

// The next three methods take a shard that the caller has locked. With any
// change of usage they take in its drift, so totals are always of states that
// shards really had.

// charge records a change that s could not hold, and lets s hold the next ones.
func (l *ledger) charge(s *shard, n int, a *account.Account, change *account.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.holding {
		s.drift(n).moveTo(&l.totals.Usage[n])
	}
	l.totals.Charge(l.rules, n, a, change)
	if l.cooling > 0 {
		l.cooling--
	} else if !s.holding {
		l.setHolding(s, true)
		l.recomputeAll(everything)
		return
	}
	l.recompute(n, everything)
}

// restate records a change of standing, with the charge that caused it, if one
// did. Weights have no slack.
func (l *ledger) restate(s *shard, name string, a *account.Account, before account.Standing, n int, change *account.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	after := a.Standing()
	l.totals.Restate(l.rules, name, a, before, after)
	if change != nil {
		l.totals.Charge(l.rules, n, a, change)
	}
	if change == nil && before.Active == after.Active {
		l.recomputeAll(ofAllUsers)
		return
	}
	l.drain(s)
	l.recomputeAll(everything)
}

// recall makes s publish, and stop holding.
func (l *ledger) recall(s *shard) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drain(s)
	l.setHolding(s, false)
	l.recomputeAll(everything)
}

func (l *ledger) drain(s *shard) {
	for n := account.Unknown + 1; n < len(l.partitions) && s.holding; n++ {
		s.drift(n).moveTo(&l.totals.Usage[n])
	}
}

func (l *ledger) setHolding(s *shard, holding bool) {
	word, bit := &l.holders[s.number/64], uint64(1)<<(s.number%64)
	if s.holding = holding; holding {
		l.holding++
		word.Or(bit)
	} else {
		l.holding--
		word.And(^bit)
	}
}

// eachHolder yields the number of each shard that is holding.
func (l *ledger) eachHolder(yield func(int) bool) {
	for i := range l.holders {
		for word := l.holders[i].Load(); word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// cool keeps shards from starting to hold for a while.
func (l *ledger) cool() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cooling = cooldown
}
