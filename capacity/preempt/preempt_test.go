package preempt

import (
	"fmt"
	"slices"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/model"
)

func gb(n int) capacity.Resource {
	return capacity.Resource{MemoryMB: int64(n) << 10, VCores: int64(n)}
}

// full returns a state of a 100 GB queue with MULP 25, in containers of 1 GB.
// The users are a, b, c and so on, and the later ones' containers are newer.
func full(held, pending []int, edit func(*State)) State {
	s := State{Queue: &capacity.Queue{
		MinAllocation: gb(1), MULP: 25, Factor: 1,
		Partitions: map[string]capacity.Partition{"": {Total: gb(100), Min: gb(100), Max: gb(100)}},
	}}
	var id int64
	for i, n := range held {
		u := User{Name: string(rune('a' + i)), Request: gb(1), Pending: pending[i]}
		for range n {
			id++
			u.Containers = append(u.Containers, Container{ID: id, Size: gb(1)})
		}
		s.Users = append(s.Users, u)
	}
	if edit != nil {
		edit(&s)
	}
	setLimits(s)
	return s
}

func setLimits(s State) {
	m := model.NewUsersManager(*s.Queue)
	for _, u := range s.Users {
		_ = m.Submit(u.Name, 0)
		_ = m.Allocate(u.Name, "", held(u))
	}
	for i, u := range s.Users {
		s.Users[i].Limit = m.Limit(u.Name, "", capacity.AllUsers, capacity.RespectExclusivity)
	}
}

func held(u User) (sum capacity.Resource) {
	for _, c := range u.Containers {
		sum = sum.Add(c.Size)
	}
	return sum
}

// apply kills, and then grants the gains.
func apply(s State, plan Outcome) State {
	s.Users = slices.Clone(s.Users)
	id := int64(1 << 32)
	for i := range s.Users {
		u := &s.Users[i]
		s.Free = s.Free.Add(held(*u))
		u.Containers = slices.DeleteFunc(slices.Clone(u.Containers), func(c Container) bool { return slices.Contains(plan.Kill, c) })
		for n := 0; plan.Gains != nil && n < plan.Gains[i]; n++ {
			id++
			u.Containers, u.Pending = append(u.Containers, Container{ID: id, Size: u.Request}), u.Pending-1
		}
		s.Free = s.Free.Sub(held(*u))
	}
	return s
}

func TestPlans(t *testing.T) {
	second := []int{0, 100}
	for _, c := range []struct {
		name             string
		held, pending    []int
		edit             func(*State)
		minimum, balance string
	}{
		{"both above their minimum", []int{70, 30}, second, nil, "[70 30]", "[52 48]"},
		{"one below", []int{90, 10}, second, nil, "[75 25]", "[52 48]"},
		{"just below", []int{26, 26, 26, 22}, []int{0, 0, 0, 9}, nil, "[25 25 25 25]", "[26 26 26 22]"},
		{"nobody asks", []int{90, 10}, []int{0, 0}, nil, "[90 10]", "[90 10]"},
		{"a small request", []int{90, 10}, []int{0, 3}, nil, "[87 13]", "[87 13]"},
		{"too many users", []int{25, 25, 25, 25, 0}, []int{0, 0, 0, 0, 9}, nil, "[25 25 25 25 0]", "[25 25 25 25 0]"},
		{"a weight of 3", []int{90, 10}, second, func(s *State) { s.Queue.Weights = map[string]float32{"b": 3} }, "[25 75]", "[27 73]"},
		{"free room comes first", []int{80, 10}, second, func(s *State) { s.Free = gb(10) }, "[75 25]", "[51 49]"},
		{"free room is enough", []int{70, 10}, []int{0, 20}, func(s *State) { s.Free = gb(20) }, "[70 10]", "[70 10]"},
		{"whole requests only", []int{90, 10}, second, func(s *State) { s.Users[1].Request = gb(8) }, "[82 18]", "[58 42]"},
		{"a queue above its guarantee", []int{90, 10}, second, func(s *State) {
			s.Queue.Factor, s.Queue.Partitions[""] = 10, capacity.Partition{Total: gb(100), Min: gb(20), Max: gb(100)}
		}, "[75 25]", "[52 48]"},
		{"a queue below half of its guarantee", []int{40, 0}, second, func(s *State) { s.Queue.Factor = 0.3 }, "[25 15]", "[40 0]"},
		{"masters stay", []int{100, 0}, second, func(s *State) {
			for i := range 95 {
				s.Users[0].Containers[i+5].Master = true
			}
		}, "[95 5]", "[95 5]"},
		{"YARN-7424: MULP 1 does not even out shares", []int{80, 19, 1}, []int{0, 50, 50}, func(s *State) { s.Queue.MULP = 1 }, "[80 19 1]", "[35 34 31]"},
		{"YARN-3769: no kill for what the factor forbids", []int{90, 10}, second, func(s *State) { s.Queue.Factor = 0.125 }, "[87 13]", "[87 13]"},
		{"YARN-7469: the newest user is at its limit", []int{65, 35, 0}, []int{0, 0, 1}, func(s *State) { s.Queue.MULP = 35 }, "[64 35 1]", "[64 35 1]"},
	} {
		for policy, want := range map[Policy]string{Minimum: c.minimum, Balance: c.balance} {
			s := full(c.held, c.pending, c.edit)
			var got []int64
			for _, u := range apply(s, Plan(policy, s)).Users {
				got = append(got, held(u).MemoryMB>>10)
			}
			if fmt.Sprint(got) != want {
				t.Errorf("%s, %v: ends at %v, want %s", c.name, policy, got, want)
			}
		}
	}
}

func TestALargeContainerSparesSmallerOnes(t *testing.T) {
	s := full([]int{92, 0}, []int{0, 1}, func(s *State) {
		s.Users[0].Containers[89].Size, s.Users[1].Request = gb(9), gb(9)
	})
	if got := Plan(Minimum, s).Kill; len(got) != 1 || got[0].ID != 90 {
		t.Errorf("kills %v, want container 90 alone", got)
	}
}

func TestBalanceObeysTheLimitsItIsGiven(t *testing.T) {
	s := full([]int{70, 30}, []int{0, 100}, nil)
	s.Users[0].Limit = gb(60)
	if got := len(Plan(Balance, s).Kill); got != 9 {
		t.Errorf("kills %d containers, want 9", got)
	}
}

func TestIdleCoresDoNotRaiseAMinimum(t *testing.T) {
	large := capacity.Resource{MemoryMB: 2048, VCores: 1}
	s := full([]int{24, 0}, []int{0, 100}, func(s *State) {
		s.Queue.Calculator, s.Queue.Partitions[""] = capacity.DominantCalculator, capacity.Partition{Total: gb(100), Min: gb(40), Max: gb(100)}
		s.Free, s.Users[1].Request = capacity.Resource{VCores: 70}, large
		for i := range s.Users[0].Containers {
			s.Users[0].Containers[i].Size = large
		}
	})
	if got := len(Plan(Minimum, s).Kill); got != 6 {
		t.Errorf("kills %d containers, want 6: a quarter of the queue's 48 GB", got)
	}
}

func BenchmarkPlan(b *testing.B) {
	s := full([]int{60, 20, 15, 5}, []int{0, 10, 10, 10}, nil)
	for b.Loop() {
		Plan(Minimum, s)
	}
}
