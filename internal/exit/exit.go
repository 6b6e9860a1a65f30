// Package exit ties errors to the exit statuses of the commands.
package exit

import (
	"errors"
	"fmt"
)

// Status is what a command exits with.
type Status int

// These are the statuses.
const (
	Fine         Status = 0
	Violated     Status = 1 // A property was violated, or compare found a regression.
	BadInput     Status = 2
	Inconclusive Status = 3 // The result proves nothing, or a plugin failed.
)

// Error ends a command with a status. Its cause is nil if the command's output has already said what went wrong.
type Error struct {
	Status Status
	Cause  error
}

func (e Error) Error() string {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Error()
}

// Because returns an Error with a cause.
func (s Status) Because(cause error) error { return Error{s, cause} }

// Errorf returns an Error with a cause that [fmt.Errorf] makes.
func (s Status) Errorf(format string, args ...any) error {
	return s.Because(fmt.Errorf(format, args...))
}

// ErrInterrupted is the cause when a signal ends a command.
var ErrInterrupted = errors.New("interrupted")

// Of returns the status for an error. An error that carries no status counts as bad usage or input.
func Of(err error) Status {
	if exit, carries := errors.AsType[Error](err); carries {
		return exit.Status
	} else if err != nil {
		return BadInput
	}
	return Fine
}
