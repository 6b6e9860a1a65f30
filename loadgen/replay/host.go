package replay

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/virtual"
)

// Host is the [Subject] for an implementation in this process.
type Host struct {
	open        func(capacity.Clock) (capacity.Implementation, error)
	counterpart func(capacity.Clock) capacity.Implementation // It may be nil.
	declaration Declaration
	label       string // This profiler label marks the goroutines of the present Open.

	setup  Setup
	offer  Declaration // This is what the subject offers under that setup.
	player op.Player
	close  func() // It is nil unless components are open.
}

// NewHost opens the implementation once, to learn what it declares.
func NewHost(name string, open func(capacity.Clock) (capacity.Implementation, error)) (*Host, error) {
	implementation, err := open(new(virtual.Clock))
	if err != nil {
		return nil, err
	}
	optIns := append(admissionOf(implementation), op.Place.String(), op.PlaceBest.String(), op.Tick.String())
	if implementation.Close != nil {
		implementation.Close()
	}
	lacks := slices.Clone(implementation.Lacks)
	if implementation.NewUsersManager == nil {
		lacks = append(lacks, UsersManager)
	}
	if implementation.NewNodeTracker == nil {
		lacks = append(lacks, NodeTracker)
	}
	declared := Declaration{Name: name, Runtime: runtime.Version(), Promise: implementation.Promise, Lacks: lacks}
	return &Host{open: open, declaration: declared.WithOptIns(optIns)}, nil
}

// admissionOf makes one of each component, to see which optional interfaces it has.
func admissionOf(implementation capacity.Implementation) (operations []string) {
	defer func() { _ = recover() }() // The component will panic again under supervision, and be reported then.
	if implementation.NewUsersManager != nil {
		size := capacity.Resource{MemoryMB: 1024, VCores: 1}
		manager, err := implementation.NewUsersManager(capacity.Queue{
			MinAllocation: size, MULP: 100, Factor: 1,
			Partitions: map[string]capacity.Partition{capacity.DefaultPartition: {Total: size, Min: size, Max: size}},
		})
		if err == nil {
			defer manager.Close()
		}
		if _, admits := manager.(capacity.Admitter); admits {
			operations = append(operations, op.TryAllocate.String())
		}
	}
	if implementation.NewNodeTracker != nil {
		tracker := implementation.NewNodeTracker(capacity.Cluster{})
		defer tracker.Close()
		if _, places := tracker.(capacity.Placer); places {
			operations = append(operations, op.TryPlace.String(), op.Vacate.String())
		}
	}
	return operations
}

// PairWith names the implementation that stands in for a missing component
// under [Setup.Paired]. It must offer admission, and need no closing.
func (h *Host) PairWith(counterpart func(capacity.Clock) capacity.Implementation) {
	h.counterpart = counterpart
}

func (h *Host) Declaration() Declaration { return h.declaration }

func (h *Host) Open(ctx context.Context, setup Setup) error {
	if err := h.Close(ctx); err != nil {
		return err
	}
	setup.Paired = setup.Paired && h.counterpart != nil
	offer := h.declaration.Under(setup)
	h.setup, h.offer, h.label = setup, offer, newLabel()
	var player op.Player
	if setup.VirtualClock {
		player.Clock = new(virtual.Clock)
	}
	var closeThem func()
	var refusal error
	err := h.supervise(ctx, 1, func(int, *atomic.Int64) error {
		closeThem, refusal = h.openComponents(&player, setup, offer)
		return nil
	})
	if err != nil {
		return err
	}
	h.player, h.close = player, closeThem
	return refusal
}

// openComponents gives the player every component that is offered. It returns a function that closes those that were
// made, even along with an error. That function is nil only if the implementation itself could not be opened.
func (h *Host) openComponents(player *op.Player, setup Setup, offer Declaration) (closeThem func(), err error) {
	var clock capacity.Clock = capacity.RealClock{}
	if player.Clock != nil {
		clock = player.Clock
	}
	implementation, err := h.open(clock)
	if err != nil {
		return nil, err
	}
	closeThem = func() { closeAll(player, implementation) }
	if offer.Has(NodeTracker) && !h.declaration.Has(NodeTracker) {
		implementation.NewNodeTracker = h.counterpart(clock).NewNodeTracker
	}
	if offer.Has(UsersManager) && !h.declaration.Has(UsersManager) {
		implementation.NewUsersManager = h.counterpart(clock).NewUsersManager
	}
	if offer.Has(NodeTracker) {
		player.Tracker = implementation.NewNodeTracker(setup.Cluster)
	}
	if !offer.Has(UsersManager) {
		return closeThem, nil
	}
	for _, queue := range setup.Queues {
		manager, err := implementation.NewUsersManager(queue)
		if err != nil {
			return closeThem, err
		}
		player.Managers = append(player.Managers, manager)
	}
	return closeThem, nil
}

func closeAll(player *op.Player, implementation capacity.Implementation) {
	for _, manager := range player.Managers {
		manager.Close()
	}
	if player.Tracker != nil {
		player.Tracker.Close()
	}
	if implementation.Close != nil {
		implementation.Close()
	}
}

func (h *Host) Close(ctx context.Context) error {
	closeNow := h.close
	h.close, h.player = nil, op.Player{}
	if closeNow == nil {
		return nil
	}
	return h.supervise(ctx, 1, func(int, *atomic.Int64) error {
		closeNow()
		return nil
	})
}

func (h *Host) accept(program *op.Program) error {
	if h.close == nil {
		return errors.New("nothing is open")
	}
	if missing := h.offer.Missing(program); missing != "" {
		return fmt.Errorf("%s lacks %s", h.declaration.Name, missing)
	}
	return program.Validate(len(h.setup.Queues))
}

func refused(program *op.Program, o *op.Packed, err error) error {
	name := program.Names[o.Name]
	if o.Code == op.AddNode {
		name = program.Nodes[o.Arg].ID
	}
	return &RefusedError{fmt.Sprintf("%v of %q was refused: %v", o.Code, name, err)}
}

func (h *Host) Apply(ctx context.Context, program *op.Program) error {
	if err := h.accept(program); err != nil {
		return err
	}
	placing, err := h.newPlacing(ctx, program, false)
	if err != nil {
		return err
	}
	player := h.player
	return h.supervise(ctx, len(program.Tapes), func(worker int, progress *atomic.Int64) (err error) {
		var out op.Result
		placer := placing.newPlacer()
		for i := range program.Tapes[worker] {
			o := &program.Tapes[worker][i]
			if o.Code.Places() {
				err = placer.place(o)
			} else {
				err = player.Do(program, o, &out)
			}
			if err != nil {
				return refused(program, o, err)
			}
			progress.Add(1)
		}
		return placer.endAll()
	})
}

// yieldEvery is the mean number of recorded operations between yields, which
// interleave the tapes even on one processor.
const yieldEvery = 8

func (h *Host) Record(ctx context.Context, program *op.Program) ([][]op.Result, error) {
	if err := h.accept(program); err != nil {
		return nil, err
	}
	player := h.player
	player.Record, player.Yielding = true, len(program.Tapes) > 1
	results := make([][]op.Result, len(program.Tapes))
	var ticks atomic.Int64
	err := h.supervise(ctx, len(program.Tapes), func(worker int, progress *atomic.Int64) error {
		tape := program.Tapes[worker]
		results[worker] = make([]op.Result, len(tape))
		for i := range tape {
			call := tick(&ticks)
			result := player.Result(program, &tape[i])
			result.Call, result.Return = call, tick(&ticks)
			results[worker][i] = result
			progress.Add(1)
			if player.Yielding && rand.N(yieldEvery) == 0 {
				runtime.Gosched()
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// Drive lends the open components to a caller that chooses each operation from the answer to the last, as the
// simulator does. The caller must add to progress as it goes, or the watchdog takes it for hung.
func (h *Host) Drive(ctx context.Context, drive func(player *op.Player, progress *atomic.Int64) error) error {
	if err := h.accept(new(op.Program)); err != nil {
		return err
	}
	player := h.player
	return h.supervise(ctx, 1, func(_ int, progress *atomic.Int64) error { return drive(&player, progress) })
}
