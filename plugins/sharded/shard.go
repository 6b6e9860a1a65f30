package sharded

import (
	"sync"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/account"
)

// shard is one stripe of the users. All that a write in the first partition
// touches lies in one cache line, and the padding has the allocator align it.
type shard struct {
	mu sync.Mutex // guards the rest, and the accounts of its users
	// holding lets the shard keep changes from the ledger. While it is false
	// the drifts are zero. It changes only with the ledger locked too.
	holding     bool
	activeUsers int32
	first       drift   // in partition 1
	others      []drift // in partitions 2 and up
	number      int
	_           [40]byte
}

func (s *shard) drift(partition int) *drift {
	if partition == 1 {
		return &s.first
	}
	return &s.others[partition-2]
}

// drift is a change in one partition's usage that the ledger has yet to hear of.
type drift struct {
	all, active small
	shares      int64
}

// allowance is how far one shard's drift may go, in either direction.
type allowance struct {
	amount small
	shares int64
}

// small is a Resource in half the space, which is enough for any allowance.
type small struct{ a, b, c, d int32 }

const (
	maxAllowance      = 1 << 30
	maxShareAllowance = 1 << 50
)

func narrow(r capacity.Resource) small {
	return small{int32(r.At(0)), int32(r.At(1)), int32(r.At(2)), int32(r.At(3))}
}

func (s small) wide() capacity.Resource {
	return capacity.Resource{MemoryMB: int64(s.a), VCores: int64(s.b)}.With(2, int64(s.c)).With(3, int64(s.d))
}

// plus returns s + delta, if that is within bound.
func (s small) plus(delta capacity.Resource, bound *small) (sum small, within bool) {
	a, b, c, d := int64(s.a)+delta.At(0), int64(s.b)+delta.At(1), int64(s.c)+delta.At(2), int64(s.d)+delta.At(3)
	return small{int32(a), int32(b), int32(c), int32(d)},
		margin(a, int64(bound.a))|margin(b, int64(bound.b))|margin(c, int64(bound.c))|margin(d, int64(bound.d)) >= 0
}

// margin is negative if x is beyond ±bound.
func margin(x, bound int64) int64 { return (bound - x) | (bound + x) }

// take adds a user's change, unless that would go beyond the allowance.
func (d *drift) take(rule *capacity.Rule, change *account.Change, active bool, limit *allowance) bool {
	delta := change.After.Sub(change.Before)
	all, allFits := d.all.plus(delta, &limit.amount)
	if !active {
		delta = capacity.Resource{}
	}
	ofActive, activeFits := d.active.plus(delta, &limit.amount)
	shares := d.shares + rule.Share(change.After) - rule.Share(change.Before)
	if !allFits || !activeFits || margin(shares, limit.shares) < 0 {
		return false
	}
	d.all, d.active, d.shares = all, ofActive, shares
	return true
}

// moveTo empties the drift into usage.
func (d *drift) moveTo(usage *capacity.Usage) {
	usage.All, usage.Active, usage.Shares = usage.All.Add(d.all.wide()), usage.Active.Add(d.active.wide()), usage.Shares.Add(d.shares)
	*d = drift{}
}
