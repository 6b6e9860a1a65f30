package nodeset

import "github.com/headroom/headroom/capacity"

// Edit says how an amount changes the load of a node.
type Edit uint8

// Each edit is a method of [capacity.NodeTracker] or [capacity.Placer].
const (
	SetAllocated Edit = iota
	SetUtilized
	Place
	Vacate
)

// errNoRoom is what Edit returns when it refuses a Place. TryPlace turns it into false.
const errNoRoom capacity.Error = "no room"

// Editor, when embedded, gives a tracker its six editing methods from two functions.
// They are called only with amounts that are in range.
type Editor struct {
	// Edit must find the node and call [Entry.Apply]. Its arguments are few enough to be passed in registers.
	Edit func(id string, edit Edit, amount capacity.Resource) error
	// Reshape must find the node and call [Totals.Reshape].
	Reshape func(id string, change func(*capacity.Node)) error
}

func (e *Editor) Resize(id string, total capacity.Resource) error {
	if !total.InRange() {
		return capacity.ErrBadAmount
	}
	return e.Reshape(id, func(node *capacity.Node) { node.Total = total })
}

func (e *Editor) Relabel(id, partition string) error {
	return e.Reshape(id, func(node *capacity.Node) { node.Partition = partition })
}

func (e *Editor) SetAllocated(id string, allocated capacity.Resource) error {
	return e.edit(id, SetAllocated, allocated)
}

func (e *Editor) SetUtilized(id string, utilized capacity.Resource) error {
	return e.edit(id, SetUtilized, utilized)
}

func (e *Editor) TryPlace(id string, amount capacity.Resource) (bool, error) {
	err := e.edit(id, Place, amount)
	if err == errNoRoom { //nolint:errorlint // The error is never wrapped, and this is the hot path.
		return false, nil
	}
	return err == nil, err
}

func (e *Editor) Vacate(id string, amount capacity.Resource) error { return e.edit(id, Vacate, amount) }

func (e *Editor) edit(id string, edit Edit, amount capacity.Resource) error {
	if !amount.InRange() {
		return capacity.ErrBadAmount
	}
	return e.Edit(id, edit, amount)
}
