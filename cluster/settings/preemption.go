package settings

import (
	"math"
	"strings"
	"time"

	"github.com/headroom/headroom/cluster/reclaim"
)

const preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."

// These are the keys of preemption between queues.
const (
	PreemptionKey  = "yarn.resourcemanager.scheduler.monitor.enable"
	DeadZoneKey    = preemptionPrefix + "max_ignored_over_capacity"
	ObserveKey     = preemptionPrefix + "observe_only"
	PerRoundKey    = preemptionPrefix + "total_preemption_per_round"
	ClearsNodesKey = preemptionPrefix + "select_based_on_reserved_containers"
	BalanceKey     = preemptionPrefix + "preemption-to-balance-queue-after-satisfied."
)

func (r *reader) readPreemption() {
	millis := func(key string, least, otherwise int64) time.Duration {
		return time.Duration(r.integer(key, least, otherwise)) * time.Millisecond
	}
	// Hadoop reads most of these as doubles, so 0.2 must not become the float32 that is a little above it.
	fraction := func(key string, otherwise float32) float64 {
		return math.Round(float64(r.number(key, otherwise))*1e6) / 1e6
	}
	s := r.result
	s.Preempts, s.ObservesOnly = r.flag(PreemptionKey, false) && r.monitorsPreempt(), r.flag(ObserveKey, false)
	s.Reclaim = reclaim.Policy{
		Interval:       millis(preemptionPrefix+"monitoring_interval", 1, 3_000),
		Wait:           millis(preemptionPrefix+"max_wait_before_kill", 0, 15_000),
		PerRound:       fraction(PerRoundKey, 0.1),
		DeadZone:       fraction(DeadZoneKey, 0.1),
		Termination:    fraction(preemptionPrefix+"natural_termination_factor", 0.2),
		ClearsNodes:    r.flag(ClearsNodesKey, false),
		CountsReserved: r.flag(preemptionPrefix+"additional_res_balance_based_on_reserved_containers", false),
		Balances:       r.flag(BalanceKey+"enabled", false),
		BalanceWait:    millis(BalanceKey+"max-wait-before-kill", 0, 300_000),
	}
	if s.Preempts && s.Reclaim.Balances && !s.Reclaim.EverKillsToBalance() {
		r.warn(BalanceKey+"enabled", "is true, and Hadoop kills nothing to balance: it forgets a container after twice "+
			"max_wait_before_kill, which is before the %v of this feature's own max-wait-before-kill",
			s.Reclaim.BalanceWait)
	}
	for _, setting := range []string{"intra-queue-preemption.enabled", "conservative-drf"} {
		if key := preemptionPrefix + setting; s.Preempts && r.flag(key, false) {
			r.warn(key, "is true, which is not modelled")
		}
	}
}

// monitorsPreempt reports whether preemption is among the monitor's policies. The monitor may run only others, such as
// the one that manages auto-created queues.
func (r *reader) monitorsPreempt() bool {
	policies, given := r.text("yarn.resourcemanager.scheduler.monitor.policies")
	return !given || strings.Contains(policies, "PreemptionPolicy")
}
