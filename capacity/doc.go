// Package capacity holds the vocabulary and the pure rules of the Capacity
// Scheduler: resources, calculators and the user limit, and the two interfaces
// that every implementation offers, [UsersManager] and [NodeTracker]. Each may
// also offer admission, as an [Admitter] and a [Placer].
//
// An implementation keeps the [Totals] of its users, or keeps their [Usage] and [Weights] in some way of its
// own. Every limit follows from those by one formula, [Rule.Base].
package capacity
