// Package account holds the bookkeeping that the users managers share. Nothing here locks.
//
// An [Account] is one user. [Rules] are the queue's settings, and [Totals] are the sums over all accounts that
// the formula reads. A write first changes its account, and then reports that to the totals: as a [Change] if a
// holding changed, or as a change of [Status] if an application did. A [Ledger] is the totals together with a
// cache of the limits that follow from them.
package account

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Event is something that happens to an application.
type Event uint8

// Each event is the method of [capacity.UsersManager] that has its name.
const (
	Submit Event = iota
	Start
	Ask
	Satisfied
	Finish
)

// Account is one user's applications and holdings. Its zero value is a user
// that does not exist. It must not be copied.
type Account struct {
	inDefault       capacity.Resource
	asking, running int32
	// apps is sorted by id.
	apps []app
	// inOthers keeps a holding that has fallen to zero, so that memory is allocated only once for each
	// partition.
	inOthers []holding
	// firstApp is the first backing array of apps, so a user with one application needs no further allocation.
	firstApp [1]app
}

// Nobody is the account of any user that does not exist. It must not be changed.
var Nobody Account

type holding struct {
	partition string
	used      capacity.Resource
}

type app struct {
	id              capacity.AppID
	running, asking bool
}

// Apply records an event of one of the user's applications, or returns an error and changes nothing.
func (a *Account) Apply(event Event, id capacity.AppID) error {
	i, known := slices.BinarySearchFunc(a.apps, id, func(each app, id capacity.AppID) int {
		return cmp.Compare(each.id, id)
	})
	switch {
	case event == Submit && known:
		return capacity.ErrDuplicateApplication
	case event == Submit:
		if a.apps == nil {
			a.apps = a.firstApp[:0]
		}
		a.apps = slices.Insert(a.apps, i, app{id: id})
		return nil
	case !known:
		return capacity.ErrUnknownApplication
	case event == Ask && !a.apps[i].running:
		return capacity.ErrNotStarted
	}
	app := &a.apps[i]
	if event == Start || event == Finish {
		set(&app.running, event == Start, &a.running)
	}
	if event != Start {
		set(&app.asking, event == Ask, &a.asking)
	}
	if event == Finish {
		a.apps = slices.Delete(a.apps, i, i+1)
	}
	return nil
}

// set changes a flag, and updates the count of such flags that are on.
func set(flag *bool, on bool, count *int32) {
	*count += int32(oneIf(on) - oneIf(*flag))
	*flag = on
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Used returns what the user holds in a partition.
func (a *Account) Used(partition string) capacity.Resource {
	if held := a.holding(partition); held != nil {
		return *held
	}
	return capacity.Resource{}
}

func (a *Account) holding(partition string) *capacity.Resource {
	if partition == capacity.DefaultPartition {
		return &a.inDefault
	}
	for i := range a.inOthers {
		if a.inOthers[i].partition == partition {
			return &a.inOthers[i].used
		}
	}
	return nil
}

// Direction tells an allocation from a release.
type Direction bool

// These are the two directions of [Account.Charge].
const (
	Allocate Direction = true
	Release  Direction = false
)

// Change is a holding before and after a charge.
type Change struct{ Before, After capacity.Resource }

// Charge calls Plan, and then Commit unless Plan returned an error.
func (a *Account) Charge(direction Direction, partition string, amount capacity.Resource, change *Change) error {
	err := a.Plan(direction, partition, amount, change)
	if err == nil {
		a.Commit(partition, change)
	}
	return err
}

// Plan works out an allocation or a release, and changes nothing. It sets
// change.Before even if it refuses.
func (a *Account) Plan(direction Direction, partition string, amount capacity.Resource, change *Change) error {
	change.Before = a.Used(partition)
	if !amount.InRange() {
		return capacity.ErrBadAmount
	}
	if direction == Release {
		change.After = change.Before.Sub(amount)
		if !change.After.InRange() {
			return capacity.ErrOverRelease
		}
		return nil
	}
	change.After = change.Before.Add(amount)
	if !change.After.InRange() {
		return capacity.ErrBadAmount
	}
	return nil
}

// Commit makes the change that Plan worked out.
func (a *Account) Commit(partition string, change *Change) {
	if held := a.holding(partition); held != nil {
		*held = change.After
	} else {
		a.inOthers = append(a.inOthers, holding{partition, change.After})
	}
}

// ExistsThroughout reports whether the user surely exists both before and after a change. Like Exists, it tests
// running first, because that field shares a cache line with what a charge writes.
func (a *Account) ExistsThroughout(change *Change) bool {
	return a.running > 0 || len(a.apps) > 0 || !change.Before.IsZero() && !change.After.IsZero()
}

// Exists reports whether the user has an application or holds a resource.
func (a *Account) Exists() bool { return a.running > 0 || len(a.apps) > 0 || a.holdsAnything() }

func (a *Account) holdsAnything() bool {
	return !a.inDefault.IsZero() || slices.ContainsFunc(a.inOthers, func(h holding) bool { return !h.used.IsZero() })
}

// Active reports whether one of the user's applications asks.
func (a *Account) Active() bool { return a.asking > 0 }

// Status is what the queue's totals know of a user, besides its holdings.
type Status struct {
	Exists, Active bool
	Counted        bool // [capacity.UsersManager.ActiveUsers] counts the user.
}

// Status returns the user's present status.
func (a *Account) Status() Status {
	return Status{a.Exists(), a.asking > 0, a.asking > 0 || a.running == 0 && len(a.apps) > 0}
}

// Holdings yields each partition in which the user holds anything.
func (a *Account) Holdings(yield func(string, capacity.Resource) bool) {
	if !a.inDefault.IsZero() && !yield(capacity.DefaultPartition, a.inDefault) {
		return
	}
	for _, h := range a.inOthers {
		if !h.used.IsZero() && !yield(h.partition, h.used) {
			return
		}
	}
}
