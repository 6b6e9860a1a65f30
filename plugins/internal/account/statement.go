package account

import (
	"slices"

	"github.com/headroom/headroom/capacity"
)

// Statement is a copy of an account. It is quick to make under a lock. Turning it into a [capacity.User], which
// allocates a map, can wait until the lock is released.
type Statement struct {
	name                     string
	pending, running, asking int32
	inDefault                capacity.Resource
	inOthers                 []holding
}

// Statement copies the user's state.
func (a *Account) Statement(name string) Statement {
	return Statement{name, int32(len(a.apps)) - a.running, a.running, a.asking, a.inDefault, slices.Clone(a.inOthers)}
}

// Users turns statements into the result of [capacity.UsersManager.Users].
func Users(rules *Rules, statements []Statement) []capacity.User {
	users := make([]capacity.User, len(statements))
	for i := range statements {
		s := &statements[i]
		users[i] = capacity.User{
			Name: s.name, Weight: rules.Weight(s.name), Used: map[string]capacity.Resource{},
			Pending: int(s.pending), Running: int(s.running), Asking: int(s.asking),
		}
		holder := Account{inDefault: s.inDefault, inOthers: s.inOthers}
		for partition, used := range holder.Holdings {
			users[i].Used[partition] = used
		}
	}
	return users
}
