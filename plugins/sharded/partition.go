package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// A partition holds what the bank posts and lends in one partition of the cluster. Only the holder of the
// ledger's lock writes it, and readers write nothing.
type partition struct {
	// state and bases form a sequence lock. A base is stored only while state says that it is not posted, and
	// state never repeats. So if a reader sees the same state before and after it reads a posted base, it has
	// read one whole value, which was posted all that time.
	state atomic.Uint64
	bases [account.Limits][capacity.Dimensions]atomic.Int64

	rule  *capacity.Rule
	tills []till
	// credit bounds what each till may spend. It is written only while nothing is
	// lent, and read only under a till's lock while something is.
	credit account.Margin
	_      [8]byte

	// The ledger's lock guards the remaining fields.
	// lastAmount is the latest change that was charged to the ledger, and is negative for a release. It serves
	// as a sample of the size of a write.
	lastAmount capacity.Resource
	// recomputed counts the recomputations since wanted was last emptied.
	recomputed int
	// backoff pauses lending while credit runs out too soon to be worth its cost.
	backoff account.Backoff
	// admits records, for each mode, whether TryAllocate has been called in it. Credit must then also keep the
	// queue within that mode's maximum.
	admits [2]bool
	// wanted has the limits that readers have lately asked for.
	wanted account.LimitSet
	_      [9]byte
}

// A state packs four fields into one word, so that a reader gets them all in one load. The constants below list
// them from the lowest bit up. For example, 5*oneChange + 2*oneTill + 0b0001 is the state after five changes,
// in which two tills have credit and only the first limit is posted.
type state uint64

const (
	// Four bits say which limits are posted.
	postedLimits state = 1<<account.Limits - 1
	// Two bits, one for each mode, say that any amount within a till's credit fits that mode's maximum.
	fitsRespecting state = 1 << account.Limits
	fitsIgnoring         = fitsRespecting << 1
	// Eleven bits count the tills that have credit.
	oneTill = fitsIgnoring << 1
	// The remaining bits count the changes, so that no state repeats.
	oneChange = oneTill * 2 * maxShards
)

var fitsMaximum = [2]state{capacity.RespectExclusivity: fitsRespecting, capacity.IgnoreExclusivity: fitsIgnoring}

func (s state) posted() account.LimitSet { return account.LimitSet(s & postedLimits) }
func (s state) tillsLent() int           { return int(s % oneChange / oneTill) }
func (s state) isLent() bool             { return s.tillsLent() > 0 }

func (p *partition) load() state { return state(p.state.Load()) }

// store sets the first three fields of the state to next, and adds one to the count of changes. If they equal
// next already it writes nothing, so readers keep their copies of the cache line.
func (p *partition) store(next state) {
	old := p.load()
	if old%oneChange != next {
		changes := old/oneChange + 1
		p.state.Store(uint64(changes*oneChange + next))
	}
}

// base reads a limit's base one word at a time. The result may mix two values, unless the state is the same
// before and after the call.
func (p *partition) base(limit account.Limit) capacity.Resource {
	b := &p.bases[limit]
	return capacity.Resource{MemoryMB: b[0].Load(), VCores: b[1].Load()}.With(2, b[2].Load()).With(3, b[3].Load())
}

// takeDown stops posting the limits that have changed, or that the ledger no longer knows. No till may have
// credit when it is called.
func (p *partition) takeDown(page *account.Page) {
	kept := p.load() & state(page.Known)
	for limit := range account.Limit(account.Limits) {
		if kept.posted().Has(limit) && p.base(limit) != page.Bases[limit] {
			kept &^= 1 << limit
		}
	}
	p.store(kept)
}

// post publishes all the limits that the ledger knows, together with the bits in lent, which describe the
// credit. Any limit that has changed since the last call must have been taken down first.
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

// tillOf returns the till that a processor spends from. At least one till must have credit in state s.
func (p *partition) tillOf(processor int, s state) *till {
	if processor >= s.tillsLent() {
		processor %= s.tillsLent()
	}
	return &p.tills[processor]
}

// spent returns the sum of what the tills have spent, as of one instant. The tills keep their credit.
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
