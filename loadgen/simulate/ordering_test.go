package simulate_test

import (
	"slices"
	"testing"
)

// heldAtFirst returns the containers that each user holds after the first heartbeat.
func heldAtFirst(t *testing.T, containers int, settings []string, jobs ...string) []float64 {
	options := oneNode(t, containers, 100, jobs...)
	options.Configs = append(options.Configs, config(t, append(settings, "root.q.capacity=100")...)...)
	held := make([]float64, 2)
	for _, u := range run(t, openLocking, build(t, options)).Shares.Users {
		held[slices.Index([]string{"user1", "user2"}, u.User)] = u.Share[0] * float64(containers)
	}
	return held
}

func TestOrderingWithinAQueue(t *testing.T) {
	const fair = "root.q.ordering-policy=fair"
	const bySize = "root.q.ordering-policy.fair.enable-size-based-weight=true"
	smallAndLarge := []string{job(1, 0, 16, 100), job(2, 0, 20, 100)}
	for _, c := range []struct {
		name           string
		settings, jobs []string
		want           []float64
	}{
		{"the oldest job takes all that it wants", nil, smallAndLarge, []float64{16, 4}},
		{"fair gives each job the same", []string{fair}, smallAndLarge, []float64{10, 10}},
		{"a leaf does not inherit it", []string{"root.ordering-policy=fair"}, smallAndLarge, []float64{16, 4}},
		{"the weight alone does nothing", []string{bySize}, smallAndLarge, []float64{16, 4}},
		{
			// The oldest two of three jobs get the two that are left over.
			"it is fair to jobs, not to users", []string{fair},
			[]string{job(1, 0, 20, 100), job(1, 0, 20, 100), job(2, 0, 20, 100)}, []float64{14, 6},
		},
		{
			"the user limit comes first", []string{fair, "root.q.user-limit-factor=0.5"},
			[]string{job(1, 0, 20, 100), job(1, 0, 20, 100), job(2, 0, 20, 100)}, []float64{11, 9},
		},
	} {
		if got := heldAtFirst(t, 20, c.settings, c.jobs...); !slices.Equal(got, c.want) {
			t.Errorf("%s: the users hold %v, want %v", c.name, got, c.want)
		}
	}

	// The second job asks for 2^23 MiB, so its weight is 23, against 17 for the
	// first. They end at a ratio of 17 to 23, and would get 20 each without it.
	options := oneNode(t, 40, 100, job(1, 0, 40, 100), job(2, 0, 40, 100))
	options.Configs = append(options.Configs, config(t, fair, bySize)...)
	s := build(t, options)
	s.Jobs[0].Tasks[0].Count, s.Jobs[1].Tasks[0].Count = 1<<7, 1<<13
	s.Jobs[0].Lifetime, s.Jobs[1].Lifetime = s.Heartbeat, s.Heartbeat // Only the first heartbeat matters.
	if large := run(t, openLocking, s).Shares.Users[0]; large.User != "user2" || large.Share[0] != 23.0/40 {
		t.Errorf("%s holds %v of the cluster, want 23 of 40", large.User, large.Share[0])
	}
}

// Twenty jobs each have a master and a task of 10 s that starts a heartbeat later, on a node of ten containers.
func TestMastersDoNotFillAFairQueue(t *testing.T) {
	for share, seconds := range map[string]float64{"0": 220, "0.1": 220, "0.15": 110, "0.5": 44} {
		options := oneNode(t, 10, 100, `{"job.count": 20, "job.tasks": [{"duration.ms": 10000}]}`)
		options.Configs = append(options.Configs,
			config(t, "root.q.ordering-policy=fair", "root.q.maximum-am-resource-percent="+share)...)
		if m := run(t, openLocking, build(t, options)); m.Jobs != 20 || m.Seconds != seconds {
			t.Errorf("with a share of %s, %d jobs finished in %v s, want 20 in %v", share, m.Jobs, m.Seconds, seconds)
		}
	}
}
