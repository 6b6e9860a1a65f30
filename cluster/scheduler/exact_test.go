package scheduler

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
)

// launches is an observer that keeps only the containers.
type launches struct{ all []Container }

func (l *launches) Launched(c Container, _ bool) { l.all = append(l.all, c) }
func (*launches) Elapsing(time.Duration)         {}
func (*launches) Reached(int, Milestone)         {}
func (*launches) Changed(int, Demand)            {}
func (*launches) AskingEarly(int, bool)          {}
func (*launches) Offering(int)                   {}
func (*launches) Walked(int, bool)               {}
func (*launches) Reserved(Container)             {}
func (*launches) Unreserved(Container)           {}
func (*launches) Preempted(Container, bool)      {}
func (*launches) Released(Container)             {}

// crowd has one leaf with an even share, and a node for every two users. Each user has one job, of one of the sizes.
func crowd(users int, calculator capacity.Calculator, sizes ...capacity.Resource) *Scenario {
	random := rand.New(rand.NewPCG(uint64(users), 1))
	node := capacity.Resource{MemoryMB: 16 << 10, VCores: 16}
	total := times(node, users/2)
	leaf := &capacity.Queue{
		Calculator: calculator, MinAllocation: capacity.Resource{MemoryMB: 1 << 10, VCores: 1}, Factor: 1,
		Weights: map[string]float32{}, Partitions: map[string]capacity.Partition{"": {Total: total, Min: total, Max: total}},
	}
	root := Queue{Min: total, Max: total, MaxJobs: users, MaxUserJobs: users, MaxParallel: users}
	child := root
	child.Leaf = leaf
	s := &Scenario{
		Nodes: slices.Repeat([]capacity.Node{{Total: node}}, users/2), Heartbeat: time.Second, Queues: []Queue{root, child}, Sizes: sizes,
	}
	for i := range users {
		name := fmt.Sprint("u", i)
		leaf.Weights[name] = []float32{1, 1, 1.5, 0.3}[i%4]
		task := Task{Size: random.IntN(len(sizes)), Count: 5 + random.IntN(30), Duration: time.Duration(20+random.IntN(60)) * time.Second}
		s.Users = append(s.Users, User{Name: name, Queue: 1, MaxParallel: 1})
		s.Jobs = append(s.Jobs, Job{User: i, Tasks: []Task{task}})
	}
	return s
}

func TestSleepingUsersChangeNoSchedule(t *testing.T) {
	sizes := []capacity.Resource{{MemoryMB: 1 << 10, VCores: 2}, {MemoryMB: 2 << 10, VCores: 1}, {MemoryMB: 4 << 10, VCores: 3}}
	for _, calculator := range []capacity.Calculator{capacity.DefaultCalculator, capacity.DominantCalculator} {
		for users := 4; users < 60; users += 5 {
			var withSleep, without launches
			NewExact(crowd(users, calculator, sizes...), &withSleep).RunUntil(time.Hour, 1e9)
			asking := NewExact(crowd(users, calculator, sizes...), &without)
			asking.isExact = false
			asking.RunUntil(time.Hour, 1e9)
			if !asking.Done() || !slices.Equal(withSleep.all, without.all) {
				t.Errorf("%v, %d users: %d containers against %d, or others", calculator, users, len(withSleep.all), len(without.all))
			}
		}
	}
}

func TestTheWorkGrowsWithTheUsersAndStopsAtItsBound(t *testing.T) {
	size := capacity.Resource{MemoryMB: 1 << 10, VCores: 1}
	work := func(users int, bound int64) (int64, bool) {
		s := NewExact(crowd(users, capacity.DefaultCalculator, size), new(launches))
		isWhole := s.RunUntil(time.Hour, bound)
		return s.Work(), isWhole
	}
	small, _ := work(100, 1e9)
	large, isWhole := work(1000, 1e9)
	if !isWhole || large > 15*small {
		t.Errorf("ten times the users take %d units against %d", large, small)
	}
	if done, isWhole := work(1000, large/10); isWhole || done > large/5 {
		t.Errorf("it did %d units under a bound of %d", done, large/10)
	}
}

// The first node has a gap of 1 GiB and is reserved, which fills the parent. The second node has room.
func TestAFullParentLetsNoReservationMoveInALabel(t *testing.T) {
	for hasLabel, containers := range map[bool]int{false: 1, true: 0} {
		size := capacity.Resource{MemoryMB: 2 << 10, VCores: 1}
		s := crowd(4, capacity.DefaultCalculator, size)
		s.HasLabel, s.Jobs, s.Queues[0].Max = hasLabel, s.Jobs[:1], size
		s.Nodes[0].Allocated.MemoryMB = 15 << 10
		var got launches
		NewExact(s, &got).RunUntil(10*time.Second, 1e9)
		if len(got.all) != containers {
			t.Errorf("with a label %v: got %v", hasLabel, got.all)
		}
	}
}
