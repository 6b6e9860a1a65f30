// Package generate makes scripts. Each generator aims at one kind of fault,
// and consults the model as it goes so that most of what it does has an effect.
package generate

import (
	"fmt"
	"math/rand"
	"time"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/commands"
	"github.com/leanovate/gopter/gen"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/properties/internal/script"
)

// world is a script that is being generated, with the state of the model after its moves so far.
type world struct {
	*rand.Rand
	params *gopter.GenParameters
	offer  replay.Declaration
	script *script.Script
	model  *script.Model

	users []string
	nodes []string
	// container is the minimum allocation.
	container capacity.Resource
	// size is the size of the default partition, in containers.
	size int64
	// hasFurtherTypes is set if there are resources besides memory and vcores.
	hasFurtherTypes bool
	lastApp         capacity.AppID
}

// newWorld returns an empty world. It draws no random numbers.
func newWorld(params *gopter.GenParameters, offer replay.Declaration) *world {
	return &world{
		Rand: params.Rng, params: params, offer: offer,
		script: &script.Script{Setup: replay.Setup{VirtualClock: true}},
	}
}

// drawScale chooses the container, the size of the partition and a few users.
func (w *world) drawScale() {
	w.container = pick(w, resource(1024, 1), resource(1024, 1), resource(512, 1), resource(1536, 2), resource(1, 1))
	w.size = pick[int64](w, 10, 100, 100, 4000, 50_000, 1_000_000)
	if w.checksArguments() && w.chance(0.1) {
		w.size = 1 << 37 / w.container.MemoryMB
	}
	w.hasFurtherTypes = w.chance(0.3)
	w.users = userNames(1 + w.Intn(4))
}

// checksArguments reports whether the subject promises typed errors. Only such a subject is sent the extreme
// arguments that the contract allows.
func (w *world) checksArguments() bool { return w.offer.Has(replay.TypedErrors) }

func (w *world) open(queues ...capacity.Queue) *world {
	w.script.Setup.Queues = queues
	w.model = script.NewModel(w.script.Setup)
	return w
}

func (w *world) add(steps ...script.Step) {
	for _, step := range steps {
		for o := range step.Ops {
			w.model.Play(o)
		}
	}
	w.script.Steps = append(w.script.Steps, steps...)
}

func (w *world) call(ops ...op.Op) { w.add(script.Calls(ops...)...) }

func (w *world) together(kind script.Kind, repeat int, workers ...[]op.Op) {
	w.add(script.Step{Kind: kind, Repeat: repeat, Workers: workers})
}

// Settle returns the advances of the clock after which a subject's limits must be exact.
func Settle(promise capacity.Promise) (waits []op.Op) {
	for left := promise.Deadline; left > 0 && promise.Guarantee != capacity.Exact; left -= script.MaxWait {
		waits = append(waits, advance(left))
	}
	return waits
}

func (w *world) settle() []op.Op { return Settle(w.offer.Promise) }

func advance(d time.Duration) op.Op {
	return op.Op{Code: op.Advance, Wait: (min(d, script.MaxWait) + time.Microsecond - 1).Truncate(time.Microsecond)}
}

func (w *world) chance(p float64) bool { return w.Float64() < p }

func pick[T any](w *world, choices ...T) T { return choices[w.Intn(len(choices))] }

func resource(memory, vcores int64) capacity.Resource {
	return capacity.Resource{MemoryMB: memory, VCores: vcores}
}

func numbered(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

func userNames(n int) []string {
	names := numbered("user", n)
	copy(names, []string{"alice", "bob", "carol", "dave"})
	return names
}

// sequence has gopter's state machine draw commands, each from the state that the earlier ones left. What gopter
// takes for the system under test only collects the commands into a script, so that the plugin gets them in one
// request and not in hundreds. Each run of the machine begins in a new world, and w is overwritten with the one
// that collects.
func (w *world) sequence(begin func(*world), next func(*world) []op.Op) {
	result := commands.Prop(&commands.ProtoCommands{
		InitialStateGen: func(params *gopter.GenParameters) *gopter.GenResult {
			initial := newWorld(params, w.offer)
			begin(initial)
			return gopter.NewGenResult(initial, gopter.NoShrinker)
		},
		GenCommandFunc: func(state commands.State) gopter.Gen { return gen.Const(command(next(state.(*world)))) },
		NewSystemUnderTestFunc: func(state commands.State) commands.SystemUnderTest {
			*w = *state.(*world)
			return w
		},
	})(w.params)
	if !result.Success() {
		panic(fmt.Sprintf("generating commands: %v\n%s", result.Error, result.ErrorStack))
	}
}

func command(ops []op.Op) commands.Command {
	return &commands.ProtoCommand{
		RunFunc: func(system commands.SystemUnderTest) commands.Result {
			system.(*world).call(ops...)
			return nil
		},
		NextStateFunc: func(state commands.State) commands.State {
			for i := range ops {
				state.(*world).model.Play(&ops[i])
			}
			return state
		},
	}
}
