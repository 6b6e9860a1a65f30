package nodeset

import "github.com/headroom/headroom/capacity"

// Edit says how an amount changes the load of a node.
type Edit uint8

// The edits, as in [capacity.NodeTracker] and [capacity.Placer].
const (
	SetAllocated Edit = iota
	SetUtilized
	Place
	Vacate
)

// errNoRoom is how a refused Place comes back through an Editor.
const errNoRoom capacity.Error = "no room"

// Editor, when embedded, gives a tracker its six editing methods from two functions.
// They are called only with amounts that are in range.
type Editor struct {
	// Edit leads to [Entry.Apply]. Its arguments are few enough to travel in registers.
	Edit func(id string, edit Edit, amount capacity.Resource) error
	// Reshape leads to [Totals.Reshape].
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
	if err == errNoRoom { //nolint:errorlint // it is never wrapped, and this is the hot path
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
