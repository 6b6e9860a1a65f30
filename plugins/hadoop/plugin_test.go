//go:build hadoop

// These tests need the Java plugin: run them with "make test-hadoop".
package hadoop_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/harness"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

// TestMain switches off the JVM's optimizing compiler, because these runs are too short to repay it.
func TestMain(m *testing.M) {
	if err := os.Setenv("HEADROOM_JAVA_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1"); err != nil {
		panic(err)
	}
	m.Run()
}

func containers(n int64) capacity.Resource { return capacity.Resource{MemoryMB: 1024 * n, VCores: n} }

func queueOf(size int64, mulp float32) capacity.Queue {
	all := containers(size)
	return capacity.Queue{
		MinAllocation: containers(1), MULP: mulp, Factor: 1,
		Partitions: map[string]capacity.Partition{"": {Total: all, Min: all, Max: all}},
	}
}

func try(t *testing.T, options string) (*harness.Plugin, error) {
	t.Helper()
	specs, err := harness.Find(testbin.Plugin(t, "hadoop") + options)
	if err != nil {
		t.Fatal(err)
	}
	return harness.Start(t.Context(), specs[0])
}

func start(t *testing.T, options string) *harness.Plugin {
	t.Helper()
	p, err := try(t, options)
	must(t, err)
	t.Cleanup(p.Stop)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if fault, ok := errors.AsType[*replay.Fault](err); ok {
		t.Fatalf("%v\n%s", err, fault.Dump)
	} else if err != nil {
		t.Fatal(err)
	}
}

func play(t *testing.T, p *harness.Plugin, setup replay.Setup, ops []op.Op) []op.Result {
	t.Helper()
	must(t, p.Open(t.Context(), setup))
	history, err := p.Record(t.Context(), op.Compile(ops))
	must(t, err)
	return history[0]
}

func TestBadOptionsAreUsageErrors(t *testing.T) {
	t.Parallel()
	for option, want := range map[string]string{":shards=8": `unknown option "shards"`, ":refresh=1s": `bad value "1s"`} {
		_, err := try(t, option)
		if _, usage := errors.AsType[*protocol.OptionError](err); !usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", option, err)
		}
	}
}

func TestAnExceptionIsAPanicWithItsStack(t *testing.T) {
	t.Parallel()
	p := start(t, "")
	must(t, p.Open(t.Context(), replay.Setup{}))
	err := p.Apply(t.Context(), op.Compile([]op.Op{{Code: op.Lookup}}))
	if fault, ok := errors.AsType[*replay.Fault](err); !ok || fault.Kind != replay.Panic || !strings.Contains(fault.Dump, "ClusterNodeTracker") {
		t.Errorf("looking up the empty name gave %v", err)
	}
}

// randomOp keeps clear of Hadoop's departures: every user keeps application 0,
// no two nodes share a host, and no comparator leaves ties.
func randomOp(random *rand.Rand) op.Op {
	n, partition := random.IntN(6), []string{"", "gpu"}[random.IntN(2)]
	amount := containers(random.Int64N(8)).With(2, random.Int64N(2))
	codes := op.Codes(func(spec *op.Spec) bool { return spec.Component == op.OnUsers || spec.Component == op.OnNodes })
	o := op.Op{Code: codes[random.IntN(len(codes))], Partition: partition, Amount: amount}
	host, rack := fmt.Sprint("host", n), fmt.Sprint("/rack", n%2)
	switch o.Code {
	case op.Reconfigure:
		o.Settings = new(twoPartitions(random))
	case op.AddNode:
		o.Node = &capacity.Node{ID: host + ":1", Host: host, Rack: rack, Partition: partition, Total: amount.Add(amount), Allocated: amount}
	case op.Lookup, op.CountRack:
		o.Name = []string{"*", host, rack}[random.IntN(3)]
	case op.Sorted, op.Best:
		o.Sort, o.Count = op.Sort(random.IntN(2)), n
	default:
		if o.Name = host + ":1"; o.Code.OnUsers() {
			o.Name, o.App, o.Mode = fmt.Sprint("user", n%3), capacity.AppID(1+random.IntN(2)), capacity.Mode(random.IntN(2))
		}
	}
	return o
}

// twoPartitions has sizes that are powers of two, so float32 sums are exact.
func twoPartitions(random *rand.Rand) capacity.Queue {
	queue := queueOf(0, float32(random.IntN(50)))
	queue.Calculator, queue.Weights = capacity.DominantCalculator, map[string]float32{"user1": float32(1+random.IntN(4)) / 2}
	for _, name := range []string{"", "gpu"} {
		total := containers(64<<random.IntN(3)).With(2, 32)
		queue.Partitions[name] = capacity.Partition{Total: total, Min: total.Scale(0.5), Max: total}
	}
	return queue
}

func TestEveryOperationAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	p, random := start(t, ":refresh=force"), rand.New(rand.NewPCG(1, 0))
	setup := replay.Setup{Queues: []capacity.Queue{twoPartitions(random)}, Cluster: capacity.Cluster{MaxAllocation: containers(10).With(2, 8)}}
	reference := op.Player{
		Managers: []capacity.UsersManager{model.NewUsersManager(setup.Queues[0])},
		Tracker:  model.NewNodeTracker(setup.Cluster, capacity.RealClock{}), Record: true,
	}
	var ops []op.Op
	var want []op.Result
	for len(ops) < 5000 {
		o := randomOp(random)
		if len(ops) < 3 {
			o = op.Op{Code: op.Submit, Name: fmt.Sprint("user", len(ops))}
		}
		if program := op.Compile([]op.Op{o}); p.Declaration().Offers(o.Code) {
			if result := reference.Result(program, &program.Tapes[0][0]); result.Err == "" {
				result.Inflated = capacity.Resource{}
				ops, want = append(ops, o), append(want, result)
			}
		}
	}
	for i, got := range play(t, p, setup, ops) {
		if !got.Equal(&want[i]) {
			t.Fatalf("operation %d, %+v:\ngot  %+v\nwant %+v", i, ops[i], got, want[i])
		}
	}
}

func TestMaxAllocationIgnoresNodesDuringTheWait(t *testing.T) {
	t.Parallel()
	setup := replay.Setup{Cluster: capacity.Cluster{MaxAllocation: containers(8), RegistrationWait: time.Hour}}
	ops := []op.Op{{Code: op.AddNode, Node: &capacity.Node{ID: "n", Total: containers(2)}}, {Code: op.MaxAllocation}}
	if got := play(t, start(t, ""), setup, ops)[1].Amount; got != containers(8) {
		t.Errorf("got %v", got)
	}
}

func TestMeasureReportsWhereEachWorkerStopped(t *testing.T) {
	const workers, steps = 5, 7
	var tape, populate []op.Op
	for i := range 2 * steps {
		tape = append(tape, op.Op{Code: []op.Code{op.Allocate, op.Release}[i/steps], Name: "a", Amount: containers(1)})
	}
	populate = append(populate, op.Op{Code: op.Submit, Name: "a"})
	program := op.Compile(tape, tape, tape, tape, tape)
	p := start(t, "")
	for _, plan := range []replay.Plan{
		{Duration: 200 * time.Millisecond, SampleEvery: 1},
		{Duration: 200 * time.Millisecond, Rate: 1000, CallerLock: true},
	} {
		play(t, p, replay.Setup{Queues: []capacity.Queue{queueOf(100, 10)}}, populate)
		m, err := p.Measure(t.Context(), program, plan)
		must(t, err)
		var total, held int64
		for _, w := range m.Workers {
			total, held = total+w.Steps, held+int64(min(w.Position, 2*steps-w.Position))
		}
		history, err := p.Record(t.Context(), op.Compile([]op.Op{{Code: op.Users}}))
		must(t, err)
		if got := history[0][0].Users[0].Used[""]; got != containers(held) {
			t.Errorf("%+v: the user holds %v, and by the positions %d containers", plan, got, held)
		}
		if timed := m.Latencies[0].TotalCount(); total == 0 || timed != total {
			t.Errorf("%+v: %d of %d steps were timed", plan, timed, total)
		}
		if due := int64(plan.Rate*m.Elapsed.Seconds()) + workers; plan.Rate > 0 && total > due {
			t.Errorf("%d steps were made and %d were due", total, due)
		}
	}
}

func TestAResourceTypeMayComeLate(t *testing.T) {
	t.Parallel()
	p, gpu := start(t, ""), containers(1).With(3, 2)
	play(t, p, replay.Setup{Queues: []capacity.Queue{queueOf(100, 10)}}, []op.Op{{Code: op.Allocate, Name: "a", Amount: containers(3)}})
	history, err := p.Record(t.Context(), op.Compile([]op.Op{{Code: op.Allocate, Name: "a", Amount: gpu}, {Code: op.Users}}))
	must(t, err)
	if got := history[0][1].Users[0].Used[""]; got != containers(3).Add(gpu) {
		t.Errorf("the user holds %v", got)
	}
}
