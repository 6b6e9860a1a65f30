package sharded

import (
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// stripe gathers one processor's changes to one partition's usage.
type stripe struct {
	mu     spin.Mutex // guards the rest
	writes int
	drift  capacity.Drift
	_      [40]byte // fills two cache lines
}

// Go has no public number of the processor. But a sync.Pool gives a processor
// back what it last put in, so a token from one serves as that number. Any
// token is correct: a poor one only makes two processors share a stripe.
type token struct{ number uint32 }

var (
	allTokens = func() (all [maxShards]token) {
		for i := range all {
			all[i].number = uint32(i)
		}
		return all
	}()
	lastToken atomic.Uint32
	tokens    = sync.Pool{New: func() any { return nextToken() }}
)

func nextToken() *token { return &allTokens[lastToken.Add(1)%maxShards] }

// lockStripe locks the stripe of the caller's processor. If another processor
// is using the same one, the caller takes a new token for next time.
func (p *partition) lockStripe() *stripe {
	t := tokens.Get().(*token)
	s := &p.stripes[t.number%uint32(len(p.stripes))]
	if !s.mu.TryLock() {
		if p.load().isDealt() { // or else it is only being recalled
			t = nextToken()
		}
		s.mu.Lock()
	}
	tokens.Put(t)
	return s
}
