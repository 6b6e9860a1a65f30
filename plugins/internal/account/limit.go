package account

import "github.com/headroom/headroom/capacity"

// Limit names one of the four limits of a partition.
type Limit uint8

// Limits is the number of limits in a partition: there are two scopes and two modes.
const Limits = 4

// LimitOf returns the limit for a scope and a mode.
func LimitOf(scope capacity.Scope, mode capacity.Mode) Limit { return Limit(scope)*2 + Limit(mode) }

func (l Limit) scope() capacity.Scope { return capacity.Scope(l / 2) }
func (l Limit) mode() capacity.Mode   { return capacity.Mode(l % 2) }

// LimitSet has a bit for each Limit.
type LimitSet uint8

// Has reports whether the limit is in the set.
func (s LimitSet) Has(l Limit) bool { return s&(1<<l) != 0 }

// ofAllUsers has the two limits of the AllUsers scope, which change when a user comes to exist or ceases to.
const ofAllUsers LimitSet = 0b1100
