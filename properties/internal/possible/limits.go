// Package possible judges an answer that may come from any of several states, because writes were in flight or the
// subject's limits are allowed to be stale. It accepts an answer if any of those states explains it.
package possible

import (
	"fmt"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/oracle"
)

// Amounts is a range: every amount that lies between Least and Most in each resource.
type Amounts struct{ Least, Most capacity.Resource }

// Just returns the range that holds only this amount.
func Just(amount capacity.Resource) Amounts { return Amounts{amount, amount} }

// Have reports whether an amount is in the range.
func (a Amounts) Have(amount capacity.Resource) bool {
	return oracle.Fits(a.Least, amount) && oracle.Fits(amount, a.Most)
}

func (a Amounts) String() string {
	if a.Least == a.Most {
		return a.Least.String()
	}
	return fmt.Sprintf("from %v to %v", a.Least, a.Most)
}

// User holds the ranges in which one user's limit and usage, and its queue's usage, may have been.
type User struct {
	Settings               *capacity.Queue
	Limit, Used, QueueUsed Amounts
}

// Explains reports whether some values in the ranges give this answer, which must be one that follows from a limit.
// Of a try-allocate, it judges only whether the user was within its limit.
//
// Suppose that the limit was from 10 to 12 GiB. If the user held from 9 to 11, both a grant and a refusal are
// explained. If it held from 13 to 14, only a refusal is.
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

// Headrooms returns the range of possible headrooms. The formula takes the free resources whole or not at all, so
// they can be a right answer outside that range. The second result says whether they are.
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
