// Package possible judges an answer for which more than one state may count,
// because writes were in flight or the subject's limits are allowed to be stale.
// It accepts whatever any of those states explains.
package possible

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
)

// Amounts are all those from Least to Most, in each component.
type Amounts struct{ Least, Most capacity.Resource }

// Just returns the one amount.
func Just(amount capacity.Resource) Amounts { return Amounts{amount, amount} }

// Have reports whether an amount is among them.
func (a Amounts) Have(amount capacity.Resource) bool {
	return oracle.Fits(a.Least, amount) && oracle.Fits(amount, a.Most)
}

func (a Amounts) String() string {
	if a.Least == a.Most {
		return a.Least.String()
	}
	return fmt.Sprintf("from %v to %v", a.Least, a.Most)
}

// User is what one user's limit and usage, and its queue's usage, may have been.
type User struct {
	Settings               *capacity.Queue
	Limit, Used, QueueUsed Amounts
}

// Explains reports whether it could have given an answer that follows from a limit.
// Of try-allocate, it judges only whether the user was within its limit.
func (u *User) Explains(o *op.Op, got *op.Result) bool {
	switch {
	case got.Err != "":
		return false
	case o.Code == op.Headroom:
		rooms, orAllThatIsFree := u.Headrooms(o)
		return rooms.Have(got.Amount) || orAllThatIsFree && got.Amount == o.Free
	case o.Code != op.MayAssign && o.Code != op.TryAllocate:
		return u.Limit.Have(got.Amount)
	case got.Granted || o.Code == op.TryAllocate && got.Decision != capacity.OverUserLimit:
		return oracle.Admits(u.Settings, u.Used.Least, u.Limit.Most)
	}
	return !oracle.Admits(u.Settings, u.Used.Most, u.Limit.Least)
}

// Headrooms returns what a headroom may be. The free resources are taken whole,
// or not at all, so they can be an answer that lies outside those amounts.
func (u *User) Headrooms(o *op.Op) (rooms Amounts, orAllThatIsFree bool) {
	least := func(free capacity.Resource) capacity.Resource {
		userRoom, queueRoom := u.Limit.Least.Sub(u.Used.Most), o.Amount.Sub(u.QueueUsed.Most)
		return oracle.Headroom(u.Settings, o.Partition, userRoom, queueRoom, free)
	}
	most := func(free capacity.Resource) capacity.Resource {
		userRoom, queueRoom := u.Limit.Most.Sub(u.Used.Least), o.Amount.Sub(u.QueueUsed.Least)
		return oracle.Headroom(u.Settings, o.Partition, userRoom, queueRoom, free)
	}
	if least(o.Free) == o.Free && most(o.Free) == o.Free {
		return Just(o.Free), true
	}
	return Amounts{least(endless), most(endless)}, most(o.Free) == o.Free
}

var endless = capacity.Resource{MemoryMB: 1 << 62, VCores: 1 << 62}.With(2, 1<<62).With(3, 1<<62)
