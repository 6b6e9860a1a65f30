package main

import "github.com/headroom/headroom/capacity"

type state uint8

const (
	pending state = iota
	running
	asking
)

// user is one user's applications and holdings. A method that refuses changes nothing.
type user struct {
	apps map[capacity.AppID]state
	// used holds the user's resources by partition, and has no entry for a zero amount.
	used map[string]capacity.Resource
}

func newUser() *user { return &user{map[capacity.AppID]state{}, map[string]capacity.Resource{}} }

func (u *user) exists() bool { return len(u.apps) > 0 || len(u.used) > 0 }

func (u *user) count(wanted state) (apps int) {
	for _, each := range u.apps {
		if each == wanted {
			apps++
		}
	}
	return apps
}

func (u *user) submit(app capacity.AppID) error {
	if _, known := u.apps[app]; known {
		return capacity.ErrDuplicateApplication
	}
	u.apps[app] = pending
	return nil
}

func (u *user) move(app capacity.AppID, from, to state) error {
	now, known := u.apps[app]
	switch {
	case !known:
		return capacity.ErrUnknownApplication
	case now == pending && to == asking:
		return capacity.ErrNotStarted
	case now == from:
		u.apps[app] = to
	}
	return nil
}

func (u *user) finish(app capacity.AppID) error {
	if _, known := u.apps[app]; !known {
		return capacity.ErrUnknownApplication
	}
	delete(u.apps, app)
	return nil
}

func (u *user) allocate(partition string, amount capacity.Resource) error {
	sum := u.used[partition].Add(amount)
	if !amount.InRange() || !sum.InRange() {
		return capacity.ErrBadAmount
	}
	u.hold(partition, sum)
	return nil
}

func (u *user) release(partition string, amount capacity.Resource) error {
	switch {
	case !amount.InRange():
		return capacity.ErrBadAmount
	case !amount.Fits(u.used[partition]):
		return capacity.ErrOverRelease
	}
	u.hold(partition, u.used[partition].Sub(amount))
	return nil
}

func (u *user) hold(partition string, amount capacity.Resource) {
	if amount.IsZero() {
		delete(u.used, partition)
	} else {
		u.used[partition] = amount
	}
}
