package wire

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/internal/pb"
)

// Every field here has a value of its own, so that one that is dropped or swapped shows.

func amount(n int64) capacity.Resource {
	return capacity.Resource{MemoryMB: n, VCores: n + 1}.With(2, n+2).With(3, n+3)
}

var (
	queue = capacity.Queue{
		Calculator: capacity.DominantCalculator, Formula: capacity.Branch2, MinAllocation: amount(10), MULP: 25, Factor: 2,
		Weights:    map[string]float32{"a": 0.5},
		Partitions: map[string]capacity.Partition{"gpu": {Total: amount(20), Min: amount(30), Max: amount(40)}},
	}
	node = capacity.Node{
		ID: "id", Host: "host", Rack: "rack", Partition: "gpu", Overcommit: 1.5,
		Total: amount(50), Allocated: amount(60), Utilized: amount(70),
	}
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestAnOptInOperationThatIsNotOfferedIsLacking(t *testing.T) {
	d, err := ToDeclaration(&pb.Declaration{Lacks: []string{replay.NodeTracker}, Offers: []string{"place", "tick"}})
	if want := []string{replay.NodeTracker, "try-allocate", "place-best"}; err != nil || !slices.Equal(d.Lacks, want) {
		t.Errorf("it lacks %v (%v), want %v", d.Lacks, err, want)
	}
	if paired := d.Under(replay.Setup{Paired: true}); d.Offers(op.Place) || !paired.Offers(op.Place) || paired.Offers(op.TryAllocate) {
		t.Errorf("with a counterpart it lacks %v", paired.Lacks)
	}
}

func TestWhatIsSentArrivesWhole(t *testing.T) {
	setup := replay.Setup{
		Queues: []capacity.Queue{queue}, VirtualClock: true, Patience: time.Second, Paired: true,
		Cluster: capacity.Cluster{MaxAllocation: amount(80), RegistrationWait: time.Minute},
	}
	same(t, ToSetup(FromSetup(setup)), setup)

	program := op.Compile([]op.Op{{Code: op.AddNode, Node: &node}, {Code: op.Reconfigure, Settings: &queue}},
		[]op.Op{{Code: op.Allocate, Name: "a", Partition: "gpu", Amount: amount(90)}})
	plan := replay.Plan{Warmup: 1, Duration: 2, Rate: 3, SampleEvery: 4, CallerLock: true, Profile: true, Excess: true}
	gotProgram, gotPlan := ToTrial(FromTrial(program, plan))
	same(t, FromProgram(gotProgram).String(), FromProgram(program).String())
	same(t, gotProgram.Nodes, program.Nodes)
	same(t, gotProgram.Tapes, program.Tapes)
	same(t, gotPlan, plan)

	user := capacity.User{Name: "a", Weight: 2, Pending: 3, Running: 4, Asking: 1}
	user.Used = map[string]capacity.Resource{"gpu": amount(100)}
	result := op.Result{
		Err: capacity.ErrBadAmount, Amount: amount(110), Inflated: amount(120), Granted: true, Decision: capacity.OverUserLimit,
		Count: 5, Call: 6, Return: 7, Users: []capacity.User{user}, Nodes: []*capacity.Node{&node},
	}
	same(t, toResult(fromResult(result)), result)

	declaration := replay.Declaration{
		Name: "name", Runtime: "runtime", Lacks: []string{"best", "try-place"}, ExtraWarmup: 1, Simulator: 2,
		Options: []replay.Option{{Name: "option", Value: "value", Usage: "usage"}},
		Promise: capacity.Promise{
			Guarantee: capacity.Bounded, Deadline: 3, DeadlinePerUser: 2, Slack: 0.5, ExactDecisions: true, AtomicDecisions: true, WholeLimits: true,
			Nodes: capacity.ExactNodes,
		},
	}
	gotDeclaration, err := ToDeclaration(FromDeclaration(declaration))
	same(t, err, nil)
	same(t, gotDeclaration, declaration)
}

func TestAnAnswerThatCannotBeTrueIsRefused(t *testing.T) {
	program, plan := op.Compile([]op.Op{{Code: op.CountNodes}}), replay.Plan{Duration: time.Second}
	measurement := func(spoil func(*pb.Measurement)) error {
		m := &pb.Measurement{Elapsed: int64(time.Second), Workers: []*pb.Measurement_Worker{{Steps: 10}}}
		spoil(m)
		_, err := ToMeasurement(m, program, plan)
		return err
	}
	same(t, measurement(func(*pb.Measurement) {}), nil)

	_, shortHistory := ToHistory(&pb.History{Tapes: []*pb.History_Tape{{}}}, program)
	_, wideSlack := ToDeclaration(&pb.Declaration{Slack: 2})
	for want, err := range map[string]error{
		"0 results for 1":     shortHistory,
		"slack 2":             wideSlack,
		"took 1ns":            measurement(func(m *pb.Measurement) { m.Elapsed = 1 }),
		"1 of 0 requests":     measurement(func(m *pb.Measurement) { m.Refused = 1 }),
		"0 workers":           measurement(func(m *pb.Measurement) { m.Workers = nil }),
		"at operation 1 of 1": measurement(func(m *pb.Measurement) { m.Workers[0].Position = 1 }),
		"the placements":      measurement(func(m *pb.Measurement) { m.Placed = 1 }),
		"unreadable":          measurement(func(m *pb.Measurement) { m.Latencies = []string{"?"} }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFaultKeepsItsKindAndItsDump(t *testing.T) {
	sent := &replay.Fault{Kind: replay.Deadlock, Message: "blocked", Dump: "stack \xff"}
	got, _ := errors.AsType[*replay.Fault](ToError(FromError(sent)))
	same(t, got, &replay.Fault{Kind: replay.Deadlock, Message: "blocked", Dump: "stack \uFFFD"})
}
