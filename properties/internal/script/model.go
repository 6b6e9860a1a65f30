package script

import (
	"slices"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/virtual"
	"github.com/headroom/headroom/loadgen/replay"
)

// Model plays operations on the reference model.
type Model struct {
	player  op.Player
	builder *op.Builder
}

// NewModel returns the model of freshly opened components.
func NewModel(setup replay.Setup) *Model {
	m := &Model{op.Player{Clock: new(virtual.Clock), Record: true}, op.NewBuilder()}
	m.player.Tracker = model.NewNodeTracker(setup.Cluster, m.player.Clock)
	for _, queue := range setup.Queues {
		m.player.Managers = append(m.player.Managers, model.NewUsersManager(queue))
	}
	return m
}

// ModelOf wraps a player whose components are those of the reference model, in whatever state they have reached.
func ModelOf(player op.Player) *Model { return &Model{player, op.NewBuilder()} }

// Users returns the manager of a queue.
func (m *Model) Users(queue int) *model.UsersManager {
	return m.player.Managers[queue].(*model.UsersManager)
}

// Nodes returns the tracker.
func (m *Model) Nodes() *model.NodeTracker { return m.player.Tracker.(*model.NodeTracker) }

// UserCount returns the number of users in all queues.
func (m *Model) UserCount() (count int) {
	for queue := range m.player.Managers {
		count += len(m.Users(queue).Users())
	}
	return count
}

// Now returns the virtual time.
func (m *Model) Now() time.Time { return m.player.Clock.Now() }

// Do performs an operation and returns the right answer.
func (m *Model) Do(o *op.Op) op.Result {
	packed := m.builder.Pack(o)
	return m.player.Result(&m.builder.Program, &packed)
}

// Follow is like Do, but for a try-allocate it accepts the subject's decision on whether the user was within its
// limit. The model thus stays in the same state as a subject whose limits are stale.
func (m *Model) Follow(o *op.Op, got *op.Result) op.Result {
	switch {
	case o.Code != op.TryAllocate || !o.Amount.InRange():
		return m.Do(o)
	case got.Decision == capacity.OverUserLimit:
		return op.Result{Decision: capacity.OverUserLimit}
	case !m.Users(o.Queue).HasRoom(o.Partition, o.Amount, o.Mode):
		return op.Result{Decision: capacity.OverQueueMaximum}
	}
	if err := m.Users(o.Queue).Allocate(o.Name, o.Partition, o.Amount); err != nil {
		return op.Result{Err: op.Refusal(err)}
	}
	return op.Result{Decision: capacity.Granted}
}

// Accepts plays an operation and reports whether it was not refused. It skips a read that cannot be refused, which
// saves computing the answer.
func (m *Model) Accepts(o *op.Op) bool {
	harmless := !o.Code.Writes() && o.Code != op.Advance && (o.Code != op.Lookup || o.Name != "")
	return harmless || m.Do(o).Err == ""
}

// Play performs an operation only for its effect on the state.
func (m *Model) Play(o *op.Op) { m.Accepts(o) }

// Clone returns an independent copy, on the same clock.
func (m *Model) Clone() *Model {
	clone := &Model{m.player, m.builder}
	clone.player.Tracker, clone.player.Managers = m.Nodes().Clone(), slices.Clone(m.player.Managers)
	for queue := range m.player.Managers {
		clone.player.Managers[queue] = m.Users(queue).Clone()
	}
	return clone
}

// Equal reports whether two models of one setup are in the same state.
func (m *Model) Equal(o *Model) bool {
	for queue := range m.player.Managers {
		if !m.Users(queue).Equal(o.Users(queue)) {
			return false
		}
	}
	return m.Nodes().Equal(o.Nodes())
}
