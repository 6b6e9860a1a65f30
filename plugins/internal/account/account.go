// Package account holds the bookkeeping that the users managers share. Nothing here locks.
//
// An [Account] is one user. [Rules] are the queue's settings, and [Totals] are
// the sums over accounts that the formula reads. A write changes its account and
// then tells the totals how: a [Change] for a holding, a change of [Status] for
// an application. A [Ledger] adds to the totals a memory of their limits.
package account

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Event is a step in an application's life.
type Event uint8

// The events, as in [capacity.UsersManager].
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
	home            capacity.Resource // held in the default partition
	asking, running int32
	apps            []app     // by id
	away            []holding // kept at zero too, so that a partition allocates once
	firstApp        [1]app    // backs apps, so that most users are one allocation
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

// Apply moves an application on.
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

// set changes a flag, and the count of such flags that are on.
func set(flag *bool, on bool, count *int32) {
	*count += int32(one(on) - one(*flag))
	*flag = on
}

func one(condition bool) int {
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
		return &a.home
	}
	for i := range a.away {
		if a.away[i].partition == partition {
			return &a.away[i].used
		}
	}
	return nil
}

// Direction tells an allocation from a release.
type Direction bool

// The directions of a [Account.Charge].
const (
	Allocate Direction = true
	Release  Direction = false
)

// Change is a holding before and after a charge.
type Change struct{ Before, After capacity.Resource }

// Charge is Plan and Commit.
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
		a.away = append(a.away, holding{partition, change.After})
	}
}

// ExistsThroughout reports whether the user surely exists both before and after a change.
// Like Exists, it looks at running first, which shares a cache line with what a charge writes.
func (a *Account) ExistsThroughout(change *Change) bool {
	return a.running > 0 || len(a.apps) > 0 || !change.Before.IsZero() && !change.After.IsZero()
}

// Exists reports whether the user has an application or holds a resource.
func (a *Account) Exists() bool { return a.running > 0 || len(a.apps) > 0 || a.holdsAnything() }

func (a *Account) holdsAnything() bool {
	return !a.home.IsZero() || slices.ContainsFunc(a.away, func(h holding) bool { return !h.used.IsZero() })
}

// Active reports whether one of the user's applications asks.
func (a *Account) Active() bool { return a.asking > 0 }

// Status is what the queue's totals know of a user, besides its holdings.
type Status struct {
	Exists, Active bool
	Counted        bool // among [capacity.UsersManager.ActiveUsers]
}

// Status returns the user's present status.
func (a *Account) Status() Status {
	return Status{a.Exists(), a.asking > 0, a.asking > 0 || a.running == 0 && len(a.apps) > 0}
}

// Holdings yields each partition in which the user holds anything.
func (a *Account) Holdings(yield func(string, capacity.Resource) bool) {
	if !a.home.IsZero() && !yield(capacity.DefaultPartition, a.home) {
		return
	}
	for _, h := range a.away {
		if !h.used.IsZero() && !yield(h.partition, h.used) {
			return
		}
	}
}
