package sharded

import (
	_ "unsafe" // for go:linkname

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/plugins/internal/spin"
)

// till gathers one processor's changes to one partition's usage.
type till struct {
	mu     spin.Mutex // It guards the other fields.
	writes int
	spent  capacity.Drift
	_      [40]byte // This pads the till to two cache lines.
}

// processor returns the number of the processor that the caller was just on. Any
// number would be correct: a poor one only makes two processors share a till.
func processor() int {
	number := procPin()
	procUnpin()
	return number
}

// Go has no public way to get the processor's number. The runtime keeps these two functions for the libraries
// that link to them, and its source promises not to change them.

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()
