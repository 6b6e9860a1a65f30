package op

// Component is what an operation is performed on.
type Component uint8

// These are the components. The zero value belongs to an unknown operation.
const (
	OnUsers Component = iota + 1 // The operation is performed on the users manager of Op.Queue.
	OnNodes
	OnClock
	// OnBoth is a whole placement. It keeps what it is granted for a while, so
	// only a worker of a load can perform it, and a Player cannot.
	OnBoth
)

// About is what an operation's Name names.
type About uint8

// These are the things that an operation can name.
const (
	Nothing About = iota
	AUser
	ANode
	AGroup // A group of nodes is a host or a rack.
)

// Variant is what Packed.Variant holds.
type Variant uint8

// These are the variants.
const (
	NoVariant Variant = iota
	AMode             // The variant is Op.Mode.
	ASort             // The variant is Op.Sort.
	AnOrder           // The variant is Op.Sort, which must also be a capacity.Order.
)

// Argument is what Packed.Arg holds.
type Argument uint8

// These are the kinds of argument.
const (
	NoArgument  Argument = iota
	AnApp                // Arg is Op.App.
	AnAmount             // Arg is the index of Op.Amount in Program.Amounts.
	TwoAmounts           // Arg is the index of Op.Amount in Program.Amounts, and Op.Free is at the next index.
	NewSettings          // Arg is the index of Op.Settings in Program.Settings.
	NewNode              // Arg is the index of Op.Node in Program.Nodes.
	ACount               // Arg is Op.Count.
	AWait                // Arg is Op.Wait, in whole microseconds.
	AContainer           // Arg is the index of Op.Amount and Op.On in Program.Containers.
)

// Answer is the part of a Result that an operation sets, besides an error.
type Answer uint8

// These are the kinds of answer.
const (
	GivesNothing Answer = iota
	GivesAmount         // A capacity also sets Inflated.
	GivesYesOrNo
	GivesDecision
	GivesCount
	GivesUsers
	GivesNodes // The nodes may come in any order.
	GivesSortedNodes
)

// ListsNodes reports whether the answer is Result.Nodes.
func (a Answer) ListsNodes() bool { return a == GivesNodes || a == GivesSortedNodes }
