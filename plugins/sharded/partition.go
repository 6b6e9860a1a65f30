package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// partition is what the bank posts and lends in one partition. Only the holder of
// the ledger's lock writes it, and readers write nothing.
type partition struct {
	// state and bases are a sequence lock. A base is stored only while state says
	// that it is not posted, and state never repeats. So a reader that sees one
	// state before and after has read a whole base, which was posted meanwhile.
	state atomic.Uint64
	bases [account.Limits][capacity.Dimensions]atomic.Int64

	rule  *capacity.Rule
	tills []till
	// credit bounds what each till may spend. It is written only while nothing is
	// lent, and read only under a till's lock while something is.
	credit account.Margin
	_      [8]byte

	// The rest is under the ledger's lock.
	lastAmount capacity.Resource // that came to the ledger, as a sample of their size. A release is negative
	recomputed int               // times since wanted was last emptied
	backoff    account.Backoff   // of lending
	admits     [2]bool           // by mode: TryAllocate has been called, so credit must respect that maximum
	wanted     account.LimitSet  // lately, by readers
	_          [9]byte
}

// state has these parts, from its lowest bit up.
type state uint64

const (
	// Four bits say which limits are posted.
	postedLimits state = 1<<account.Limits - 1
	// Two say that any amount within credit fits the maximum of that mode.
	fitsRespecting state = 1 << account.Limits
	fitsIgnoring         = fitsRespecting << 1
	// Eleven count the tills that have credit.
	oneTill = fitsIgnoring << 1
	// The rest count the changes, so that no state repeats.
	oneChange = oneTill * 2 * maxShards
)

var fitsMaximum = [2]state{capacity.RespectExclusivity: fitsRespecting, capacity.IgnoreExclusivity: fitsIgnoring}

func (s state) posted() account.LimitSet { return account.LimitSet(s & postedLimits) }
func (s state) tillsLent() int           { return int(s % oneChange / oneTill) }
func (s state) isLent() bool             { return s.tillsLent() > 0 }

func (p *partition) load() state { return state(p.state.Load()) }

// store replaces all but the count of changes. It leaves the cache line alone if nothing is new.
func (p *partition) store(next state) {
	old := p.load()
	if old%oneChange != next {
		changes := old/oneChange + 1
		p.state.Store(uint64(changes*oneChange + next))
	}
}

// base may return a mixture, unless the state is the same before and after.
func (p *partition) base(limit account.Limit) capacity.Resource {
	b := &p.bases[limit]
	return capacity.Resource{MemoryMB: b[0].Load(), VCores: b[1].Load()}.With(2, b[2].Load()).With(3, b[3].Load())
}

// takeDown stops posting the limits that have moved, or that the ledger no
// longer knows. Nothing may be lent.
func (p *partition) takeDown(page *account.Page) {
	kept := p.load() & state(page.Known)
	for limit := range account.Limit(account.Limits) {
		if kept.posted().Has(limit) && p.base(limit) != page.Bases[limit] {
			kept &^= 1 << limit
		}
	}
	p.store(kept)
}

// post shows all the limits that the ledger knows, and what is lent. Any
// limit that has moved since the last call must have been taken down.
func (p *partition) post(page *account.Page, lent state) {
	fresh := page.Known &^ p.load().posted()
	for limit := account.Limit(0); fresh>>limit != 0; limit++ {
		if !fresh.Has(limit) {
			continue
		}
		for i := range p.bases[limit] {
			if component := page.Bases[limit].At(i); p.bases[limit][i].Load() != component {
				p.bases[limit][i].Store(component)
			}
		}
	}
	p.store(state(page.Known) | lent)
}

// tillOf returns the till that a processor spends from, in a state in which some have credit.
func (p *partition) tillOf(processor int, s state) *till {
	if processor >= s.tillsLent() {
		processor %= s.tillsLent()
	}
	return &p.tills[processor]
}

// spent returns what the tills have spent in all, at one instant, and leaves them their credit.
func (p *partition) spent() (sum capacity.Resource) {
	tills := p.tills[:p.load().tillsLent()]
	for i := range tills {
		tills[i].mu.Lock()
	}
	for i := range tills {
		sum = sum.Add(tills[i].spent.All)
		tills[i].mu.Unlock()
	}
	return sum
}
