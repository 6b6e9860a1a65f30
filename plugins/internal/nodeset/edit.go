package nodeset

import "github.com/headroom/headroom/capacity"

// Field is the part of a node that an Edit sets.
type Field uint8

// The fields that can change.
const (
	Total Field = iota
	Partition
	Allocated
	Utilized
)

// Edit is a change to one field of a node.
type Edit struct {
	Field     Field
	Amount    capacity.Resource
	Partition string
}

// ChangesCapacity reports whether Totals must hear of the edit.
func (e *Edit) ChangesCapacity() bool { return e.Field == Total || e.Field == Partition }

// Apply makes after a copy of before, with the edit.
func (e *Edit) Apply(before, after *capacity.Node) {
	*after = *before
	switch e.Field {
	case Total:
		after.Total = e.Amount
	case Partition:
		after.Partition = e.Partition
	case Allocated:
		after.Allocated = e.Amount
	case Utilized:
		after.Utilized = e.Amount
	}
}

// Editor, when embedded, gives a tracker its four editing methods from one. It
// is called only with amounts that are in range.
type Editor func(id string, edit Edit) error

func (editor Editor) set(id string, field Field, amount capacity.Resource) error {
	if !amount.InRange() {
		return capacity.ErrBadAmount
	}
	return editor(id, Edit{Field: field, Amount: amount})
}

func (editor Editor) Resize(id string, total capacity.Resource) error {
	return editor.set(id, Total, total)
}

func (editor Editor) SetAllocated(id string, allocated capacity.Resource) error {
	return editor.set(id, Allocated, allocated)
}

func (editor Editor) SetUtilized(id string, utilized capacity.Resource) error {
	return editor.set(id, Utilized, utilized)
}

func (editor Editor) Relabel(id, partition string) error {
	return editor(id, Edit{Field: Partition, Partition: partition})
}
