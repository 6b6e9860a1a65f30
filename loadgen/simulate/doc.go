// Package simulate has the model of the scheduler obey an implementation's users
// manager and node tracker. It judges each answer against exact limits in the
// same state, and measures what comes of it.
//
// A simulation is the scheduler's manager (manager.go) and its observer
// (observer.go). It reaches the implementation only through a link, which sends
// operations in batches (link.go). The operations are the same whether the
// implementation is in this process or in another, and so is the result. Only the
// implementation's answers steer the schedule. The exact ones go to the meter (meter.go).
package simulate
