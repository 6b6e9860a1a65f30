package account

import "github.com/headroom/headroom/capacity"

// Totals are the [capacity.Totals] of a set of accounts in every partition. The partitions
// share one sum of weights, so a write visits only those in which its user holds anything.
type Totals struct {
	Usage       []capacity.Usage // It is indexed by partition number, and is zero at Unknown.
	Weights     capacity.Weights
	ActiveUsers int
	// activeWeight approximates Weights.Active as a float. It can drift, so it is used only to guess a margin.
	activeWeight float64
}

// NewTotals returns totals that include no accounts.
func NewTotals(rules *Rules) Totals { return Totals{Usage: make([]capacity.Usage, len(rules.Of))} }

// Base applies the formula.
func (t *Totals) Base(rules *Rules, partition int, scope capacity.Scope, mode capacity.Mode) capacity.Resource {
	return rules.Of[partition].Base(&t.Usage[partition], &t.Weights, scope, mode)
}

// Include adds a whole account.
func (t *Totals) Include(rules *Rules, name string, a *Account) {
	for partition, used := range a.Holdings {
		t.Charge(rules, rules.Number(partition), a, &Change{After: used})
	}
	t.weigh(rules, name, Status{}, a.Status())
}

// Charge records a change in one of an account's holdings.
func (t *Totals) Charge(rules *Rules, partition int, a *Account, change *Change) {
	if partition != Unknown {
		t.Usage[partition].Charge(rules.Of[partition], &change.Before, &change.After, a.Active())
	}
}

// ChangeStatus records that an account has gone from one status to another.
func (t *Totals) ChangeStatus(rules *Rules, name string, a *Account, before, after Status) {
	t.weigh(rules, name, before, after)
	if before.Active == after.Active {
		return
	}
	for partition, used := range a.Holdings {
		if before.Active {
			used = capacity.Resource{}.Sub(used)
		}
		if n := rules.Number(partition); n != Unknown {
			t.Usage[n].Move(&capacity.Drift{Active: used})
		}
	}
}

func (t *Totals) weigh(rules *Rules, name string, before, after Status) {
	t.ActiveUsers += after.CountedSince(before)
	if before.Exists == after.Exists && before.Active == after.Active {
		return
	}
	weight := rules.Weight(name)
	if before.Exists {
		t.Weights.Remove(weight, before.Active)
	}
	if after.Exists {
		t.Weights.Add(weight, after.Active)
	}
	t.activeWeight += float64(weight) * float64(oneIf(after.Active)-oneIf(before.Active))
}

// CountedSince returns the change in the active-user count.
func (s Status) CountedSince(before Status) int { return oneIf(s.Counted) - oneIf(before.Counted) }
