// Package capacity holds the vocabulary and the pure rules of the Capacity
// Scheduler: resources, calculators and the user limit, and the two interfaces
// that every implementation offers, [UsersManager] and [NodeTracker]. Each may
// also offer admission, as an [Admitter] and a [Placer].
//
// An implementation keeps [Totals] of its users, or their [Usage] and [Weights]
// however else it likes. Every limit follows from those by one formula, [Rule.Base].
package capacity
