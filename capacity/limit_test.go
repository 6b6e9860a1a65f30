package capacity_test

import (
	"errors"
	"math"
	"testing"

	. "github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
	"github.com/headroom/headroom/internal/vectors"
)

func containers(n int64) Resource { return Resource{MemoryMB: n * 1024, VCores: n} }

func wholeCluster(size Resource, mulp float32) Queue {
	return Queue{
		MinAllocation: containers(1), MULP: mulp, Factor: 1,
		Partitions: map[string]Partition{"": {Total: size, Min: size, Max: size}},
	}
}

func populated(t *testing.T, queue Queue, users ...vectors.User) *model.UsersManager {
	t.Helper()
	m := model.NewUsersManager(queue)
	for _, u := range users {
		err := errors.Join(m.Submit(u.Name, 1), m.Start(u.Name, 1), m.Allocate(u.Name, "", u.Used))
		if u.Active {
			err = errors.Join(err, m.Ask(u.Name, 1))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func TestFormulaMatchesHadoop(t *testing.T) {
	cases, err := vectors.Read("testdata/user-limits.jsonl")
	if err != nil || len(cases) != 400 {
		t.Fatalf("read %d cases: %v", len(cases), err)
	}
	for _, c := range cases {
		m := populated(t, c.Queue, c.Users...)
		for _, u := range c.Users {
			for scope, want := range u.Limits {
				if got := m.Limit(u.Name, "", Scope(scope), c.Mode); got != want {
					t.Errorf("%s: %s, scope %d: got %v, want %v", c.ID, u.Name, scope, got, want)
				}
			}
		}
	}
}

func TestBranch2PoolsIdleUsersToo(t *testing.T) {
	queue := wholeCluster(containers(100), 10)
	for formula, want := range map[Formula]int64{Trunk: 21, Branch2: 61} {
		queue.Formula = formula
		m := populated(t, queue, vectors.User{Name: "a", Active: true, Used: containers(20)}, vectors.User{Name: "b", Used: containers(40)})
		if got := m.Limit("a", "", ActiveUsers, RespectExclusivity).MemoryMB / 1024; got != want {
			t.Errorf("%v: limit of %d containers, want %d", formula, got, want)
		}
	}
}

func TestUserMayOvershootByOneContainer(t *testing.T) {
	for held, want := range map[int64]bool{25: true, 26: false} {
		m := populated(t, wholeCluster(containers(100), 25),
			vectors.User{Name: "a", Active: true, Used: containers(held)}, vectors.User{Name: "b", Active: true})
		if got := m.MayAssign("a", "", RespectExclusivity); got != want {
			t.Errorf("holding %d of a limit of 25: may-assign is %v", held, got)
		}
	}
}

func TestHeadroomIsTheTightestOfThree(t *testing.T) {
	queue := wholeCluster(containers(100), 50)
	queue.Calculator = DominantCalculator
	m := populated(t, queue, vectors.User{Name: "a", Active: true, Used: containers(10)}, vectors.User{Name: "b", Used: containers(30)})
	for _, c := range []struct{ queueLimit, free, want int64 }{{100, 60, 40}, {55, 60, 15}, {100, 7, 7}, {30, 60, 0}} {
		if got := m.Headroom("a", "", containers(c.queueLimit), containers(c.free)); got != containers(c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestUnknownPartitionHasNoQuota(t *testing.T) {
	for _, calculator := range []Calculator{DefaultCalculator, DominantCalculator} {
		queue := wholeCluster(containers(100), 50)
		queue.Calculator = calculator
		m := populated(t, queue, vectors.User{Name: "a", Active: true})
		for _, mode := range []Mode{RespectExclusivity, IgnoreExclusivity} {
			if got := m.Limit("a", "gpu", ActiveUsers, mode); !got.IsZero() {
				t.Errorf("%v, %v: limit %v", calculator, mode, got)
			}
		}
	}
}

func TestHugeInputsSaturate(t *testing.T) {
	queue := wholeCluster(containers(1), math.MaxFloat32)
	queue.Factor, queue.Weights = math.MaxFloat32, map[string]float32{"a": 1 << 30}
	var users []vectors.User
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		users = append(users, vectors.User{Name: name, Active: true, Used: Resource{MemoryMB: MaxAmount - 1}})
	}
	if got := populated(t, queue, users...).Limit("a", "", AllUsers, RespectExclusivity); got.MemoryMB != 1<<61 {
		t.Errorf("limit %v, want 2^61 MiB", got)
	}
}

// The tables below work the formula out term by term. P is the partition, m the minimum allocation, Q the
// guarantee, C what is consumed and K the current capacity. S, F and T are the even share, the floor and the
// cap.

// vector lists a resource's components: memory, vcores and then the further types.
func vector(amounts ...int64) (r Resource) {
	for i, amount := range amounts {
		r = r.With(i, amount)
	}
	return r
}

// memoryQueue has P = 1000, m = 10 and Q = 400. While C is below Q, F = 25% of 400 = 100. T = 1.5 × 400 = 600.
func memoryQueue() Queue {
	return Queue{
		Calculator: DefaultCalculator, MinAllocation: vector(10, 1), MULP: 25, Factor: 1.5,
		Partitions: map[string]Partition{
			"":      {Total: vector(1000, 100), Min: vector(400, 40), Max: vector(805, 80)},
			"other": {Total: vector(3000, 100)},
		},
	}
}

// dominantQueue has P = (1024, 16), m = (64, 1) and Q = (512, 8). While C is below Q, F = (128, 2). T = (768, 12).
// The cluster is (2048, 1024), so vcores are scarce in the partition and plentiful in the cluster.
func dominantQueue() Queue {
	return Queue{
		Calculator: DominantCalculator, MinAllocation: vector(64, 1), MULP: 25, Factor: 1.5,
		Partitions: map[string]Partition{
			"":      {Total: vector(1024, 16), Min: vector(512, 8), Max: vector(1000, 15)},
			"other": {Total: vector(512, 1000)},
			"third": {Total: vector(512, 8)},
		},
	}
}

// A setting changes one thing in a queue.
type setting func(*Queue)

func withMULP(mulp float32) setting     { return func(q *Queue) { q.MULP = mulp } }
func withFactor(factor float32) setting { return func(q *Queue) { q.Factor = factor } }
func withStep(step Resource) setting    { return func(q *Queue) { q.MinAllocation = step } }
func withBranch2(q *Queue)              { q.Formula = Branch2 }

func withMinimum(minimum Resource) setting {
	return func(q *Queue) {
		partition := q.Partitions[""]
		partition.Min = minimum
		q.Partitions[""] = partition
	}
}

// ruleOf returns the rule for the default partition, after applying change unless that is nil.
func ruleOf(queue Queue, change setting) *Rule {
	if change != nil {
		change(&queue)
	}
	return queue.Rule("")
}

type holder struct {
	used   Resource
	weight float32
	active bool
}

// alone is one active user of weight 1 that holds the given amounts.
func alone(amounts ...int64) []holder { return []holder{{vector(amounts...), 1, true}} }

func totalsOf(rule *Rule, users []holder) (*Usage, *Weights) {
	var usage Usage
	var weights Weights
	for _, u := range users {
		usage.All = usage.All.Add(u.used)
		usage.Shares = usage.Shares.Add(rule.Share(u.used))
		weights.All = weights.All.Add(WeightUnits(u.weight))
		if u.active {
			usage.Active = usage.Active.Add(u.used)
			weights.Active = weights.Active.Add(WeightUnits(u.weight))
		}
	}
	return &usage, &weights
}

func TestShare(t *testing.T) {
	const whole = 1 << 48
	total := vector(1024, 16, 8, 4)
	for _, c := range []struct {
		name        string
		calculator  Calculator
		total, used Resource
		want        int64
	}{
		{"nothing held", DominantCalculator, total, vector(), 0},
		{"only memory counts: 256/1024", DefaultCalculator, total, vector(256, 16, 8, 4), whole / 4},
		{"memory is largest: 512/1024", DominantCalculator, total, vector(512, 4, 1, 1), whole / 2},
		{"vcores are largest: 12/16", DominantCalculator, total, vector(128, 12, 1, 1), whole * 3 / 4},
		{"the third is largest: 5/8", DominantCalculator, total, vector(128, 1, 5, 1), whole * 5 / 8},
		{"the fourth is largest: 3/4", DominantCalculator, total, vector(128, 1, 1, 3), whole * 3 / 4},
		{"vcores that the partition lacks add none", DominantCalculator, vector(1024), vector(256, 9), whole / 4},
		{"an empty partition gives none", DefaultCalculator, vector(), vector(256), 0},
		{"a third in float32 is 11,184,811 / 2^25", DefaultCalculator, vector(3), vector(1), 11_184_811 << (48 - 25)},
		{"16,383 partitions count in full", DefaultCalculator, vector(1), vector(16_383), 16_383 * whole},
		{"16,384 partitions count in full", DefaultCalculator, vector(1), vector(16_384), 16_384 * whole},
		{"16,385 partitions count as 16,384", DefaultCalculator, vector(1), vector(16_385), 16_384 * whole},
	} {
		partitions := map[string]Partition{"": {Total: c.total}, "other": {Total: total}}
		queue := Queue{Calculator: c.calculator, Partitions: partitions}
		if got := queue.Rule("").Share(c.used); got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestRuleSetsTheCap(t *testing.T) {
	const respect, ignore = RespectExclusivity, IgnoreExclusivity
	for _, c := range []struct {
		name   string
		queue  Queue
		change setting
		mode   Mode
		want   Resource
	}{
		{"1.5 × 400", memoryQueue(), nil, respect, vector(600)},
		{"3 × 400 may pass the maximum", memoryQueue(), withFactor(3), respect, vector(1200)},
		{"0.9 in float32 × 400 = 359.99999", memoryQueue(), withFactor(0.9), respect, vector(359)},
		{"0 × 400", memoryQueue(), withFactor(0), respect, vector()},
		{"no factor: down(805)", memoryQueue(), withFactor(NoFactor), respect, vector(800)},
		{"no minimum: down(805)", memoryQueue(), withMinimum(vector()), respect, vector(800)},
		{"a minimum of vcores alone: 1.5 × m", memoryQueue(), withMinimum(vector(0, 1)), respect, vector(15)},
		{"a minimum of 9: 1.5 × m", memoryQueue(), withMinimum(vector(9)), respect, vector(15)},
		{"a minimum of 11: trunc(1.5 × 11)", memoryQueue(), withMinimum(vector(11)), respect, vector(16)},
		{"exclusivity ignored: P", memoryQueue(), nil, ignore, vector(1000)},

		{"1.5 × (512, 8)", dominantQueue(), nil, respect, vector(768, 12)},
		{"no factor: down(1000, 15)", dominantQueue(), withFactor(NoFactor), respect, vector(960, 15)},
		{"4/16 beats m's 1/16: 1.5 × (32, 4)", dominantQueue(), withMinimum(vector(32, 4)), respect, vector(48, 6)},
		{"exclusivity ignored: P, not the cluster", dominantQueue(), nil, ignore, vector(1024, 16)},
	} {
		if got := ruleOf(c.queue, c.change).Terms(&Usage{}, &Weights{}, ActiveUsers, c.mode).Cap; got != c.want {
			t.Errorf("%v, %s: got %v, want %v", c.queue.Calculator, c.name, got, c.want)
		}
	}
}

func TestTermsUnderTheDefaultCalculator(t *testing.T) {
	// The active users hold 150 and weigh 3. All users hold 350 and weigh 4.
	three := []holder{{vector(100, 7), 1, true}, {vector(50, 7), 2, true}, {vector(200, 7), 1, false}}
	for _, c := range []struct {
		name         string
		change       setting
		users        []holder
		scope        Scope
		share, floor int64
	}{
		{"no users: S = 0", nil, nil, AllUsers, 0, 100},
		{"no active user: S = 0", nil, []holder{{vector(50), 1, false}}, ActiveUsers, 0, 100},
		{"S = 0 + m", nil, alone(0), ActiveUsers, 10, 100},
		{"S = (50 + m) / 0.5", nil, []holder{{vector(50), 0.5, true}}, ActiveUsers, 120, 100},
		{"S = ceil((150 + m) / 3)", nil, three, ActiveUsers, 54, 100},
		{"branch-2: S = (350 + m) / 3", withBranch2, three, ActiveUsers, 120, 100},
		{"S = K / 4", nil, three, AllUsers, 100, 100},
		{"branch-2: S = K / 4 too", withBranch2, three, AllUsers, 100, 100},

		{"C = 390 is below Q: K = 400", nil, alone(390), AllUsers, 400, 100},
		{"C = up(391) = Q: K = 410, F = ceil(102.5)", nil, alone(391), AllUsers, 410, 103},
		{"C = 400 = Q: K = 410", nil, alone(400), AllUsers, 410, 103},
		{"C = up(401) = 410: K = 420", nil, alone(401), AllUsers, 420, 105},
		{"C = trunc(899.99998 + 0.5): K = 901", withStep(vector(1)), alone(900), AllUsers, 901, 226},
		{"C = trunc(600.00002 + 0.5): K = 601", withStep(vector(1)), alone(600), AllUsers, 601, 151},

		{"F = ceil(trunc(400 × 0.251) / 100) = 100/100", withMULP(0.251), nil, AllUsers, 0, 1},
		{"F = ceil(trunc(400 × 0.254) / 100) = ceil(101/100)", withMULP(0.254), nil, AllUsers, 0, 2},
		{"F = 0% of 400", withMULP(0), nil, AllUsers, 0, 0},
	} {
		rule := ruleOf(memoryQueue(), c.change)
		usage, weights := totalsOf(rule, c.users)
		want := Terms{EvenShare: vector(c.share), Floor: vector(c.floor), Cap: vector(600)}
		if got := rule.Terms(usage, weights, c.scope, RespectExclusivity); got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}

func TestTermsUnderTheDominantCalculator(t *testing.T) {
	// Their shares add up to 256/1024 + 6/16 = 5/8, so C = (640, 10), K = (704, 11) and F = (176, ceil(2.75)).
	two := []holder{{vector(256, 1), 1, true}, {vector(64, 6), 1, true}}
	for _, c := range []struct {
		name         string
		change       setting
		users        []holder
		scope        Scope
		share, floor Resource
	}{
		{"S = ((320, 7) + m) / 2", nil, two, ActiveUsers, vector(192, 4), vector(176, 3)},
		{"S = ceil(K / 2)", nil, two, AllUsers, vector(352, 6), vector(176, 3)},
		{"C = 7/16 of P is below Q: K = Q", nil, alone(64, 7), AllUsers, vector(512, 8), vector(128, 2)},
		{"C = 8/16 of P = Q: K = Q + m", nil, alone(64, 8), AllUsers, vector(576, 9), vector(144, 3)},
		{"C = up(520, ceil(8.125)) = (576, 9)", nil, alone(520, 1), AllUsers, vector(640, 10), vector(160, 3)},
		{
			"C = (128, 2) is 1/8 of P, and Q = (32, 4) is 1/4: K = Q",
			withMinimum(vector(32, 4)), alone(128, 1), AllUsers, vector(32, 4), vector(8, 1),
		},
	} {
		rule := ruleOf(dominantQueue(), c.change)
		usage, weights := totalsOf(rule, c.users)
		got := rule.Terms(usage, weights, c.scope, RespectExclusivity)
		if got.EvenShare != c.share || got.Floor != c.floor {
			t.Errorf("%s: got %+v, want a share of %v and a floor of %v", c.name, got, c.share, c.floor)
		}
	}
}

func TestBase(t *testing.T) {
	const respect, ignore = RespectExclusivity, IgnoreExclusivity
	// With this minimum, F = (128, 1) while C is below it, and T = (768, 6).
	fewVCores := withMinimum(vector(512, 4))
	for _, c := range []struct {
		name   string
		queue  Queue
		change setting
		users  []holder
		mode   Mode
		want   Resource
	}{
		{"S = 60 is below F", memoryQueue(), nil, alone(50), respect, vector(100)},
		{"S = 100 = F", memoryQueue(), nil, alone(90), respect, vector(100)},
		{"S = 101 is above F, and rounds up", memoryQueue(), nil, alone(91), respect, vector(110)},
		{"S = 590 is below T", memoryQueue(), nil, alone(580), respect, vector(590)},
		{"S = 601 is above T", memoryQueue(), nil, alone(591), respect, vector(600)},
		{"S = 601 is below P", memoryQueue(), nil, alone(591), ignore, vector(610)},
		{"S = 1001 is above P", memoryQueue(), nil, alone(991), ignore, vector(1000)},
		{"T = 400/8 overrules F", memoryQueue(), withFactor(0.125), alone(0), respect, vector(50)},
		{"T = 359 rounds up", memoryQueue(), withFactor(0.9), alone(500), respect, vector(360)},

		{"S = (64, 5) is 5/16, and F only 1/8", dominantQueue(), nil, alone(0, 4), respect, vector(64, 5)},
		{"S = (128, 14) is 7/8, and T only 3/4", dominantQueue(), nil, alone(64, 13), respect, vector(768, 12)},
		{"S = (64, 2) ties F = (128, 1)", dominantQueue(), fewVCores, alone(0, 1), respect, vector(64, 2)},
		{"S = (384, 12) ties T = (768, 6)", dominantQueue(), fewVCores, alone(320, 11), respect, vector(384, 12)},
	} {
		rule := ruleOf(c.queue, c.change)
		usage, weights := totalsOf(rule, c.users)
		if got := rule.Base(usage, weights, ActiveUsers, c.mode); got != c.want {
			t.Errorf("%v, %s: got %v, want %v", c.queue.Calculator, c.name, got, c.want)
		}
		if low, high := rule.Bounds(usage, &Slack{}, weights, ActiveUsers, c.mode); low != c.want || high != c.want {
			t.Errorf("%v, %s: with no slack the bounds are %v to %v", c.queue.Calculator, c.name, low, high)
		}
	}
}

func TestLimitAppliesTheWeight(t *testing.T) {
	for _, c := range []struct {
		name   string
		queue  Queue
		base   Resource
		weight float32
		want   Resource
	}{
		{"any memory comes with one vcore", memoryQueue(), vector(100), 1, vector(100, 1)},
		{"no memory comes with none", memoryQueue(), vector(100), 0, vector()},
		{"1.5 × 100", memoryQueue(), vector(100), 1.5, vector(150, 1)},
		{"0.9 in float32 × 100 = 89.999998, down to 80", memoryQueue(), vector(100), 0.9, vector(80, 1)},
		{"80/8 is one step", memoryQueue(), vector(80), 0.125, vector(10, 1)},
		{"70/8 is less than one step", memoryQueue(), vector(70), 0.125, vector()},
		{"3 × 600 passes the cap and the partition", memoryQueue(), vector(600), 3, vector(1800, 1)},
		{"1 × (256, 4, 2)", dominantQueue(), vector(256, 4, 2), 1, vector(256, 4, 2)},
		{"5/8 × (256, 4, 2) = (160, 2.5, 1.25)", dominantQueue(), vector(256, 4, 2), 0.625, vector(128, 2, 1)},
	} {
		if got := c.queue.Rule("").Limit(c.base, c.weight); got != c.want {
			t.Errorf("%v, %s: got %v, want %v", c.queue.Calculator, c.name, got, c.want)
		}
	}
}

func TestAdmits(t *testing.T) {
	for _, c := range []struct {
		name        string
		queue       Queue
		used, limit Resource
		want        bool
	}{
		{"below the limit", memoryQueue(), vector(99, 1), vector(100, 1), true},
		{"at the limit, however many vcores", memoryQueue(), vector(100, 50), vector(100, 1), true},
		{"above the limit", memoryQueue(), vector(101), vector(100, 1), false},

		// Shares are of the cluster, (2048, 1024), where (512, 8) is 1/4 and 1/128.
		{"at the limit", dominantQueue(), vector(512, 8), vector(512, 8), true},
		{"513/2048 is above 1/4", dominantQueue(), vector(513, 0), vector(512, 8), false},
		{"511/2048 is below 1/4, so vcores do not decide", dominantQueue(), vector(511, 9), vector(512, 8), true},
		{"memory ties, and 9/1024 is above 1/128", dominantQueue(), vector(512, 9), vector(512, 8), false},
		{"16/2048 and 256/1024 tie with the limit", dominantQueue(), vector(16, 256), vector(512, 8), true},
		{"257/1024 is above 1/4", dominantQueue(), vector(16, 257), vector(512, 8), false},
		{"1/8 is below 1/4; of P it is 3/4 to 1/2", dominantQueue(), vector(256, 12), vector(512, 8), true},
		{"1/4 is above 1/8; of P it is 1/2 to 3/4", dominantQueue(), vector(512, 8), vector(256, 12), false},
	} {
		if got := c.queue.Rule("").Admits(c.used, c.limit); got != c.want {
			t.Errorf("%v, %s: got %t", c.queue.Calculator, c.name, got)
		}
	}
}

func TestHeadroomUnderTheDefaultCalculator(t *testing.T) {
	rule := ruleOf(memoryQueue(), nil)
	limit, queueLimit, plenty := vector(300, 1), vector(800, 80), vector(900, 9)
	for _, c := range []struct {
		name            string
		used, queueUsed int64
		free, want      Resource
	}{
		{"300 − 100 is a whole number of steps", 100, 100, plenty, vector(200, 1)},
		{"300 − 101 rounds down", 101, 101, plenty, vector(190, 1)},
		{"300 − 290 is one step", 290, 290, plenty, vector(10, 1)},
		{"300 − 291 is less than a step", 291, 291, plenty, vector()},
		{"300 − 400 stops at zero", 400, 400, plenty, vector()},
		{"the queue's 800 − 695 rounds down", 100, 695, plenty, vector(100, 1)},
		{"the queue's 800 − 900 stops at zero", 100, 900, plenty, vector()},
		{"201 free is more than 200", 100, 100, vector(201, 9), vector(200, 1)},
		{"200 free wins the tie", 100, 100, vector(200, 9), vector(200, 9)},
		{"199 free is not rounded", 100, 100, vector(199, 9), vector(199, 9)},
	} {
		got := rule.Headroom(limit, vector(c.used, 5), queueLimit, vector(c.queueUsed, 5), c.free)
		if got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestHeadroomUnderTheDominantCalculator(t *testing.T) {
	rule := ruleOf(dominantQueue(), nil)
	limit, queueLimit, plenty := vector(512, 8), vector(1000, 15), vector(1024, 16)
	for _, c := range []struct {
		name                        string
		used, queueUsed, free, want Resource
	}{
		{"down(512 − 100, 8 − 1)", vector(100, 1), vector(100, 1), plenty, vector(384, 7)},
		{"the user's 512 − 128, the queue's 15 − 12", vector(128, 1), vector(128, 12), plenty, vector(384, 3)},
		{"512 − 640 stops at zero", vector(640, 1), vector(640, 1), plenty, vector(0, 7)},
		{"8 − 9 stops at zero", vector(128, 9), vector(128, 9), plenty, vector(384, 0)},
		{"a further type's 0 − 1 does not", vector(128, 1, 1), vector(128, 1, 1), plenty, vector(384, 7, -1)},
		{"400/1024 free is below 7/16", vector(128, 1), vector(128, 1), vector(400, 1), vector(400, 1)},
		{"8/16 free is above 7/16", vector(128, 1), vector(128, 1), vector(64, 8), vector(384, 7)},
	} {
		if got := rule.Headroom(limit, c.used, queueLimit, c.queueUsed, c.free); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
