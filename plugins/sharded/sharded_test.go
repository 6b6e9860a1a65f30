package sharded

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
	"unsafe"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/plugins/internal/account"
	"github.com/headroom/headroom/plugins/internal/nodeset"
)

func TestHotStateFillsWholeCacheLines(t *testing.T) {
	for name, size := range map[string]uintptr{
		"till": unsafe.Sizeof(till{}), "user": unsafe.Sizeof(user{}), "partition": unsafe.Sizeof(partition{}),
		"node": unsafe.Sizeof(nodeset.Entry{}), "node shard": unsafe.Sizeof(nodeShard{}), "name shard": unsafe.Sizeof(nameShard{}),
	} {
		if size%64 != 0 {
			t.Errorf("%s takes %d bytes", name, size)
		}
	}
}

// inTurn plays so many processors, one after another.
func inTurn(processors int) func() int {
	calls := 0
	return func() int {
		calls++
		return calls % processors
	}
}

func randomQueue(random *rand.Rand) capacity.Queue {
	step := capacity.Resource{MemoryMB: 1024, VCores: 1}
	maximum := step.Scale(float64(400 + random.IntN(400)))
	quota := capacity.Partition{Total: step.Scale(900), Min: maximum.Scale(0.3 + 0.7*random.Float64()), Max: maximum}
	return capacity.Queue{
		Calculator: capacity.Calculator(random.IntN(2)), Formula: capacity.Formula(random.IntN(2)), MinAllocation: step,
		MULP: []float32{0, 0, 3, 5}[random.IntN(4)], Factor: []float32{capacity.NoFactor, 1, 0.08}[random.IntN(3)],
		Weights: map[string]float32{"0": 2, "1": 0.5}, Partitions: map[string]capacity.Partition{"": quota, "gpu": quota},
	}
}

// Small changes wander to the edges of the margin and of the maximum, on many tills.
func TestDecisionsOnCreditAreExact(t *testing.T) {
	const users, tills, steps = 24, 3, 6000
	onCredit := 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		queue := randomQueue(random)
		opened, _ := newManager(queue, tills, inTurn(tills))
		got, want := opened.(*manager), model.NewUsersManager(queue)
		for _, m := range []capacity.UsersManager{got, want} {
			for u := range users {
				name := strconv.Itoa(u)
				err := errors.Join(m.Submit(name, 0), m.Start(name, 0), m.Ask(name, 0), m.Allocate(name, "", queue.MinAllocation.Scale(15)))
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		for step := range steps {
			name, partition := strconv.Itoa(random.IntN(users)), []string{"", "", "", "gpu"}[random.IntN(4)]
			amount := capacity.Resource{MemoryMB: random.Int64N(1500), VCores: random.Int64N(2)}
			scope, mode, kind := capacity.Scope(seed/2%2), capacity.Mode(seed%2*uint64(random.IntN(2))), random.IntN(400)
			call := func(m interface {
				capacity.UsersManager
				capacity.Admitter
			}) (decision capacity.Decision, err error) {
				switch {
				case kind == 0:
					return 0, m.Satisfied(name, 0)
				case kind == 1:
					return 0, m.Ask(name, 0)
				case kind < 20:
					return 0, m.Allocate(name, partition, amount)
				case kind < 170:
					return 0, m.Release(name, partition, amount)
				}
				return m.TryAllocate(name, partition, amount, mode)
			}
			gotDecision, gotErr := call(got)
			wantDecision, wantErr := call(want)
			gotLimit, wantLimit := got.Limit(name, partition, scope, mode), want.Limit(name, partition, scope, mode)
			if gotDecision != wantDecision || !errors.Is(gotErr, wantErr) || gotLimit != wantLimit {
				t.Fatalf("seed %d, step %d: %v, %v and a limit of %v; want %v, %v and %v", seed, step, gotDecision, gotErr, gotLimit, wantDecision, wantErr, wantLimit)
			}
			for i := range tills {
				if got.bank.Load().partitions[1].tills[i].writes > 0 {
					onCredit++
					break
				}
			}
		}
	}
	if t.Log(onCredit, "steps ended with credit in use"); onCredit < 24*steps/10 {
		t.Error("that is too few to prove anything")
	}
}

// Weights and usage wander together to the corners of the margin, in two partitions.
func TestLimitsAreExactWhileUsersComeAndGo(t *testing.T) {
	const residents, transients, tills, steps, seeds = 60, 30, 3, 2000, 24
	unsettled := 0
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 1))
		queue := randomQueue(random)
		opened, _ := newManager(queue, tills, inTurn(tills))
		got, want := opened.(*manager), model.NewUsersManager(queue)
		both := func(call func(m capacity.UsersManager) error) {
			if gotErr, wantErr := call(got), call(want); !errors.Is(gotErr, wantErr) {
				t.Fatalf("seed %d: got %v, want %v", seed, gotErr, wantErr)
			}
		}
		for u := range transients + residents { // The weighted users are among those that come and go.
			name := strconv.Itoa(u)
			both(func(m capacity.UsersManager) error { return errors.Join(m.Submit(name, 0), m.Start(name, 0)) })
			if u >= transients {
				home, away := queue.MinAllocation.Scale(6), queue.MinAllocation.Scale(3)
				both(func(m capacity.UsersManager) error {
					return errors.Join(m.Ask(name, 0), m.Allocate(name, "", home), m.Allocate(name, "gpu", away))
				})
			}
		}
		for step := range steps {
			transient, resident := strconv.Itoa(random.IntN(transients)), strconv.Itoa(transients+random.IntN(residents))
			if random.IntN(50) == 0 {
				transient = resident // A resident user brings its usage along.
			}
			partition := []string{"", "gpu"}[random.IntN(2)]
			amount := capacity.Resource{MemoryMB: random.Int64N(1500), VCores: random.Int64N(2)}
			home := &got.bank.Load().partitions[1]
			state, weights := home.load(), got.bank.Load().ledger.Weights
			calls := []func(m capacity.UsersManager) error{
				func(m capacity.UsersManager) error { return m.Ask(transient, 0) },
				func(m capacity.UsersManager) error { return m.Satisfied(transient, 0) },
				func(m capacity.UsersManager) error { return m.Allocate(resident, partition, amount) },
				func(m capacity.UsersManager) error { return m.Release(resident, partition, amount) },
			}
			both(calls[random.IntN(len(calls))])
			if state.isLent() && home.load() == state && got.bank.Load().ledger.Weights != weights {
				unsettled++
			}
			for _, partition := range []string{"", "gpu"} {
				scope, mode := capacity.Scope(seed%8/7*uint64(step%2)), capacity.Mode(seed%2*uint64(random.IntN(2)))
				gotLimit, wantLimit := got.Limit(resident, partition, scope, mode), want.Limit(resident, partition, scope, mode)
				if gotLimit != wantLimit {
					t.Fatalf("seed %d, step %d: a limit of %v in %q, want %v", seed, step, gotLimit, partition, wantLimit)
				}
			}
		}
	}
	if t.Log(unsettled, "changes of weights left the tills their credit"); unsettled < seeds*steps/200 {
		t.Error("that is too few to prove anything")
	}
}

func TestAReaderNeverSeesHalfALimit(t *testing.T) {
	var p partition
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n := range int64(200_000) {
			page := account.Page{}
			p.takeDown(&page)
			page.Known, page.Bases[0] = 1, capacity.Resource{MemoryMB: n, VCores: n}.With(3, n)
			p.post(&page, 0)
		}
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		seen := p.load()
		if r := p.base(0); seen.posted().Has(0) && p.load() == seen && (r.VCores != r.MemoryMB || r.At(3) != r.MemoryMB) {
			t.Fatalf("read %v", r)
		}
	}
}

func TestCreditSurvivesManyProcessors(t *testing.T) {
	const writes = 50_000
	container := capacity.Resource{MemoryMB: 1024, VCores: 1}
	quota := container.Scale(100_000)
	queue := capacity.Queue{
		MinAllocation: container, Factor: 1, Partitions: map[string]capacity.Partition{"": {Total: quota, Min: quota, Max: quota}},
	}
	for _, users := range []int{30, 100, 1000} {
		for _, processors := range []int{2, 16, 64} {
			current := 0
			opened, _ := newManager(queue, processors, func() int { return current })
			m, random := opened.(*manager), rand.New(rand.NewPCG(1, 0))
			for u := range users {
				name := strconv.Itoa(u)
				if err := errors.Join(m.Submit(name, 0), m.Start(name, 0), m.Ask(name, 0), m.Allocate(name, "", container.Scale(50))); err != nil {
					t.Fatal(err)
				}
			}
			p, offLedger, tillsLent := &m.bank.Load().partitions[1], 0, 0
			for write := range writes {
				current = write % processors
				name := strconv.Itoa(random.IntN(users))
				m.Limit(name, "", capacity.ActiveUsers, capacity.RespectExclusivity)
				charge, before := m.Allocate, p.load()
				if random.IntN(2) == 0 {
					charge = m.Release
				}
				if charge(name, "", container) == nil && before.isLent() && p.load() == before {
					offLedger++
					tillsLent += before.tillsLent()
				}
			}
			t.Logf("%d users, %d processors: %d%% of writes stay off the ledger, on %.1f tills",
				users, processors, 100*offLedger/writes, float64(tillsLent)/float64(offLedger))
			if offLedger < writes*8/10 {
				t.Error("that is under 80%")
			}
			if users == 1000 && processors > 2 && tillsLent < 8*offLedger {
				t.Error("a wide margin feeds too few tills")
			}
		}
	}
}

func TestARepeatedRefusalTakesNoLock(t *testing.T) {
	queue := randomQueue(rand.New(rand.NewPCG(1, 0)))
	opened, _ := newManager(queue, 2, processor)
	m, amount := opened.(*manager), queue.MinAllocation
	try := func() capacity.Decision {
		decision, _ := m.TryAllocate("ann", "", amount, capacity.RespectExclusivity)
		return decision
	}
	if err := errors.Join(m.Submit("ann", 0), m.Allocate("ann", "", amount.Scale(850))); err != nil || try() != capacity.OverUserLimit {
		t.Fatal("ann is not refused", err)
	}
	_, u := m.lockBoth("ann", nil)
	decided := make(chan capacity.Decision)
	go func() { decided <- try() }()
	select {
	case decision := <-decided:
		if decision != capacity.OverUserLimit {
			t.Errorf("the second try is %v", decision)
		}
	case <-time.After(time.Minute):
		t.Fatal("the second try waits for a lock")
	}
	m.unlockBoth("ann", u)
	if err := m.Release("ann", "", amount.Scale(850)); err != nil || try() != capacity.Granted {
		t.Error("the refusal outlived the holding", err)
	}
}
