package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// user fills two cache lines, of which a charge touches the first.
//
// One that has left the index holds nothing and has no application, for ever. So whoever found it
// there just before is refused nothing for it, can spend no credit on it, and looks again under the ledger's lock.
type user struct {
	mu spin.HotMutex
	// refusedAt is what the user holds in the default partition, if it has been refused since that last changed,
	// and otherwise zero. A user at its limit is refused again and again. With this word that needs
	// no lock, so the user's cache line can be in every core at once.
	refusedAt atomic.Uint64
	account.Account
	_ [8]byte
}

// The word has 40 bits of memory, which any holding fits, and 24 of vcores.
const vcoreBits = 24

// noteRefusal is for a locked user that is over its limit. It passes over a holding that does not fit the word.
func (u *user) noteRefusal(partition string, held capacity.Resource) {
	word := uint64(held.MemoryMB)<<vcoreBits | uint64(held.VCores)
	if partition == capacity.DefaultPartition && unpack(word) == held {
		u.refusedAt.Store(word)
	}
}

// heldAtRefusal returns what the user holds now, or zero if that is known only under its lock.
func (u *user) heldAtRefusal(partition string) capacity.Resource {
	if partition != capacity.DefaultPartition {
		return capacity.Resource{}
	}
	return unpack(u.refusedAt.Load())
}

func unpack(word uint64) capacity.Resource {
	return capacity.Resource{MemoryMB: int64(word >> vcoreBits), VCores: int64(word % (1 << vcoreBits))}
}

// commit changes a holding of a locked user.
func (u *user) commit(partition string, change *account.Change) {
	if u.refusedAt.Load() != 0 {
		u.refusedAt.Store(0)
	}
	u.Commit(partition, change)
}
