package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// A user fills two cache lines, and a charge touches only the first.
//
// Once a user has been removed from the index, it holds nothing and has no application, for ever. That makes it
// harmless to a goroutine that found it just before. Such a user is never over its limit and cannot spend
// credit, so a write looks the name up again under the ledger's lock.
type user struct {
	mu spin.HotMutex
	// refusedAt is what the user holds in the default partition, if it has been refused since that holding last
	// changed. Otherwise it is zero. A user at its limit is refused again and again, and this word lets those
	// refusals take no lock and write nothing. So every core can keep a copy of the user's cache line.
	refusedAt atomic.Uint64
	account.Account
	_ [8]byte
}

// refusedAt packs memory into its top 40 bits, which any holding fits, and vcores into the other 24. For
// example, 2,048 MB and 2 vcores are stored as 2048<<24 | 2.
const vcoreBits = 24

// noteRefusal records the holding of a locked user that is over its limit. It records nothing outside the
// default partition, or for a holding that refusedAt cannot represent.
func (u *user) noteRefusal(partition string, held capacity.Resource) {
	word := uint64(held.MemoryMB)<<vcoreBits | uint64(held.VCores)
	if partition == capacity.DefaultPartition && unpack(word) == held {
		u.refusedAt.Store(word)
	}
}

// heldAtRefusal returns what the user holds now, without a lock. It returns zero if refusedAt does not say, and
// the caller must then lock the user to find out.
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
