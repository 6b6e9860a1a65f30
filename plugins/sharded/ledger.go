package sharded

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// ledger holds what the shards have published under one set of rules, and
// caches what follows from it. A read that finds its cache fresh takes no lock.
type ledger struct {
	rules      *account.Rules
	partitions []partition // by number
	// holders has a bit for each shard. It is cleared only after the shard has
	// published, so a reader that finds it clear has all of that shard's
	// finished writes in totals.
	holders []atomic.Uint64

	_ [64]byte
	// version counts the changes to totals, from 1. A reader that has seen a
	// write return sees that write's version or a later one.
	version atomic.Uint64
	mu      sync.Mutex // guards totals, and writes to version and to the caches
	totals  account.Totals
}

type partition struct {
	slack, shardSlack capacity.Slack
	bases             account.PerLimit[cache]
	lows, highs       [2]cache // of the ActiveUsers limit, by mode
	used              cache
}

func newLedger(rules *account.Rules, options Options) *ledger {
	l := &ledger{
		rules: rules, totals: account.NewTotals(rules),
		partitions: make([]partition, len(rules.Of)), holders: make([]atomic.Uint64, (options.Shards+63)/64),
	}
	l.version.Store(1)
	for n, rule := range rules.Of {
		p, shards := &l.partitions[n], int64(options.Shards)
		p.slack = rule.Slack(options.Slack)
		p.shardSlack.Shares = p.slack.Shares / shards
		for i := range capacity.Dimensions {
			p.shardSlack.Amount = p.shardSlack.Amount.With(i, p.slack.Amount.At(i)/shards)
		}
	}
	return l
}

// mark notes that s, which the caller has locked, holds something back.
func (l *ledger) mark(s *shard) {
	s.holding = true
	l.holders[s.number/64].Or(1 << (s.number % 64))
}

// publish takes in all that s, which the caller has locked, holds back.
func (l *ledger) publish(s *shard) {
	l.mu.Lock()
	l.totals.Absorb(&s.pending)
	l.version.Add(1)
	l.mu.Unlock()
	if s.holding {
		s.holding = false
		l.holders[s.number/64].And(^(1 << (s.number % 64)))
	}
}

// marked yields the number of each shard that holds something back.
func (l *ledger) marked(yield func(int) bool) {
	for i := range l.holders {
		for word := l.holders[i].Load(); word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

func (l *ledger) base(partition int, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	c := &l.partitions[partition].bases[scope][mode]
	if base, fresh := c.load(l.version.Load()); fresh {
		return base
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return c.store(l.version.Load(), l.totals.Base(l.rules, partition, scope, mode))
}

// bounds brackets the true base of the ActiveUsers limit.
func (l *ledger) bounds(partition int, mode capacity.Mode) (low, high capacity.Resource) {
	p, version := &l.partitions[partition], l.version.Load()
	low, lowFresh := p.lows[mode].load(version)
	high, highFresh := p.highs[mode].load(version)
	if lowFresh && highFresh {
		return low, high
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	low, high = l.rules.Of[partition].Bounds(&l.totals.Usage[partition], &p.slack, &l.totals.Weights, capacity.ActiveUsers, mode)
	version = l.version.Load()
	return p.lows[mode].store(version, low), p.highs[mode].store(version, high)
}

func (l *ledger) used(partition int) capacity.Resource {
	c := &l.partitions[partition].used
	if used, fresh := c.load(l.version.Load()); fresh {
		return used
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return c.store(l.version.Load(), l.totals.Usage[partition].All)
}

func (l *ledger) activeUsers() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.totals.ActiveUsers
}
