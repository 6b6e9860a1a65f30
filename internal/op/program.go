package op

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
)

// Program is one tape of operations per worker, and the tables that they index.
type Program struct {
	Names      []string
	Partitions []string
	Amounts    []capacity.Resource
	Settings   []capacity.Queue
	Nodes      []capacity.Node
	Containers []Container
	// Slots is how many containers each worker that places can hold.
	Slots int
	Tapes []Tape
}

// Container is what a placement asks for, and where.
type Container struct {
	Amount uint32 // Amount is an index in Program.Amounts.
	Node   uint32 // Node is an index in Program.Names.
}

// MaxSlots bounds Program.Slots.
const MaxSlots = 1 << 20

// Tape is what one worker performs, in order.
type Tape []Packed

// Packed is an Op in 16 bytes, which the protocol sends as they are, little-endian.
type Packed struct {
	Code Code
	// Ends is 0 within a step. On a step's last operation it is the step's
	// kind, counted from 1.
	Ends      uint8
	Variant   uint16 // Spec.Variant says what this holds.
	Queue     uint16
	Partition uint16 // Partition is an index in Program.Partitions.
	Name      uint32 // Name is an index in Program.Names.
	Arg       uint32 // Spec.Argument says what this holds.
}

const packedSize = 16

// Append adds the tape's bytes to data. Like ReadTape it spells out the fields,
// because encoding/binary's reflection would take longer than a trial.
func (t Tape) Append(data []byte) []byte {
	data, le := slices.Grow(data, packedSize*len(t)), binary.LittleEndian
	for _, o := range t {
		data = le.AppendUint16(append(data, byte(o.Code), o.Ends), o.Variant)
		data = le.AppendUint16(le.AppendUint16(data, o.Queue), o.Partition)
		data = le.AppendUint32(le.AppendUint32(data, o.Name), o.Arg)
	}
	return data
}

// ReadTape undoes [Tape.Append].
func ReadTape(data []byte) Tape {
	tape, le := make(Tape, len(data)/packedSize), binary.LittleEndian
	for i := range tape {
		b := data[i*packedSize:]
		tape[i] = Packed{
			Code: Code(b[0]), Ends: b[1], Variant: le.Uint16(b[2:]), Queue: le.Uint16(b[4:]),
			Partition: le.Uint16(b[6:]), Name: le.Uint32(b[8:]), Arg: le.Uint32(b[12:]),
		}
	}
	return tape
}

// MaxQueues is the number of leaf queues that a Packed can tell apart.
const MaxQueues = 1 << 16

// Len returns the number of operations on all tapes.
func (p *Program) Len() (n int) {
	for _, tape := range p.Tapes {
		n += len(tape)
	}
	return n
}

// StepKinds returns the highest kind of step on any tape.
func (p *Program) StepKinds() (kinds int) {
	for _, tape := range p.Tapes {
		for _, o := range tape {
			kinds = max(kinds, int(o.Ends))
		}
	}
	return kinds
}

// Compile packs one list of operations for each worker. Each operation is a step of its own.
func Compile(lists ...[]Op) *Program {
	b := NewBuilder()
	for _, list := range lists {
		tape := make(Tape, len(list))
		for i := range list {
			tape[i] = b.Pack(&list[i])
			tape[i].Ends = 1
		}
		b.Tapes = append(b.Tapes, tape)
	}
	return &b.Program
}

// Builder fills the tables of a Program.
type Builder struct {
	Program
	names, partitions map[string]uint32
	amounts           map[capacity.Resource]uint32
	pairs             map[[2]capacity.Resource]uint32
	settings          map[*capacity.Queue]uint32
	nodes             map[*capacity.Node]uint32
	containers        map[Container]uint32
}

// NewBuilder returns a builder with no tapes.
func NewBuilder() *Builder {
	return &Builder{
		names: map[string]uint32{}, partitions: map[string]uint32{}, amounts: map[capacity.Resource]uint32{},
		settings: map[*capacity.Queue]uint32{}, nodes: map[*capacity.Node]uint32{},
		pairs:      map[[2]capacity.Resource]uint32{},
		containers: map[Container]uint32{},
	}
}

func intern[K comparable, V any](seen map[K]uint32, key K, table *[]V, value V) uint32 {
	i, known := seen[key]
	if !known {
		i = uint32(len(*table))
		seen[key], *table = i, append(*table, value)
	}
	return i
}

// Pack returns the packed form of o, and adds its arguments to the tables.
func (b *Builder) Pack(o *Op) Packed {
	p := Packed{
		Code: o.Code, Queue: uint16(o.Queue), Variant: uint16(o.Mode),
		Name:      intern(b.names, o.Name, &b.Names, o.Name),
		Partition: uint16(intern(b.partitions, o.Partition, &b.Partitions, o.Partition)),
	}
	spec := o.Code.Spec()
	if spec.Variant == ASort || spec.Variant == AnOrder {
		p.Variant = uint16(o.Sort)
	}
	switch spec.Argument {
	case AnApp:
		p.Arg = uint32(o.App)
	case AnAmount:
		p.Arg = intern(b.amounts, o.Amount, &b.Amounts, o.Amount)
	case TwoAmounts:
		next := uint32(len(b.Amounts))
		p.Arg = intern(b.pairs, [2]capacity.Resource{o.Amount, o.Free}, &b.Amounts, o.Amount)
		if p.Arg == next {
			b.Amounts = append(b.Amounts, o.Free)
		}
	case NewSettings:
		p.Arg = intern(b.settings, o.Settings, &b.Settings, *o.Settings)
	case NewNode:
		p.Arg = intern(b.nodes, o.Node, &b.Nodes, *o.Node)
	case AContainer:
		c := Container{intern(b.amounts, o.Amount, &b.Amounts, o.Amount), intern(b.names, o.On, &b.Names, o.On)}
		p.Arg = intern(b.containers, c, &b.Containers, c)
	case ACount:
		p.Arg = uint32(o.Count)
	case AWait:
		p.Arg = uint32(o.Wait / time.Microsecond)
	}
	return p
}

// Unpack undoes [Builder.Pack].
func (p *Program) Unpack(packed *Packed) Op {
	o := Op{Code: packed.Code, Queue: int(packed.Queue)}
	o.Name, o.Partition = p.Names[packed.Name], p.Partitions[packed.Partition]
	spec := o.Code.Spec()
	if spec.Variant == ASort || spec.Variant == AnOrder {
		o.Sort = Sort(packed.Variant)
	} else {
		o.Mode = capacity.Mode(packed.Variant)
	}
	switch arg := packed.Arg; spec.Argument {
	case AnApp:
		o.App = capacity.AppID(arg)
	case AnAmount:
		o.Amount = p.Amounts[arg]
	case TwoAmounts:
		o.Amount, o.Free = p.Amounts[arg], p.Amounts[arg+1]
	case NewSettings:
		o.Settings = &p.Settings[arg]
	case NewNode:
		o.Node = &p.Nodes[arg]
	case AContainer:
		o.Amount, o.On = p.Amounts[p.Containers[arg].Amount], p.Names[p.Containers[arg].Node]
	case ACount:
		o.Count = int(arg)
	case AWait:
		o.Wait = time.Duration(arg) * time.Microsecond
	}
	return o
}

// Validate reports the first operation that is unknown, points outside a table,
// or names a queue beyond the given number.
func (p *Program) Validate(queues int) error {
	for t, tape := range p.Tapes {
		for i, o := range tape {
			if !o.Code.Known() {
				return errUnknown(o.Code)
			}
			if !p.hasNames(o, queues) || !hasVariant(o) || !p.hasArgument(o) {
				return fmt.Errorf("operation %d of tape %d, %v, has an argument out of range", i, t, o.Code)
			}
		}
		if len(tape) > 0 && tape[len(tape)-1].Ends == 0 {
			return fmt.Errorf("tape %d ends within a step", t)
		}
	}
	return nil
}

func (p *Program) hasNames(o Packed, queues int) bool {
	needsQueue := o.Code.OnUsers() || o.Code.Places() || o.Queue > 0
	return int(o.Name) < len(p.Names) && int(o.Partition) < len(p.Partitions) && (!needsQueue || int(o.Queue) < queues)
}

func hasVariant(o Packed) bool {
	switch o.Code.Spec().Variant {
	case AMode:
		return o.Variant <= uint16(capacity.IgnoreExclusivity)
	case ASort:
		return o.Variant <= uint16(ByRack)
	case AnOrder:
		return o.Variant <= uint16(LeastUtilized)
	}
	return true
}

func (p *Program) hasArgument(o Packed) bool {
	switch arg := int(o.Arg); o.Code.Spec().Argument {
	case AnAmount:
		return arg < len(p.Amounts)
	case TwoAmounts:
		return arg+1 < len(p.Amounts)
	case NewSettings:
		return arg < len(p.Settings)
	case NewNode:
		return arg < len(p.Nodes)
	case AContainer:
		return arg < len(p.Containers) && 1 <= p.Slots && p.Slots <= MaxSlots &&
			int(p.Containers[arg].Amount) < len(p.Amounts) && int(p.Containers[arg].Node) < len(p.Names)
	}
	return true
}
