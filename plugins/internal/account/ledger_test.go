package account

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/capacity"
)

// A fixture drives a Ledger as a users manager does.
type fixture struct {
	*Ledger
	accounts [8]Account
}

func name(user int) string { return fmt.Sprint("user", user) }

func (f *fixture) apply(user int, event Event) {
	account := &f.accounts[user]
	before := account.Status()
	if account.Apply(event, 1) == nil {
		f.ChangeStatus(name(user), account, before, account.Status())
	}
}

func (f *fixture) charge(user int, direction Direction, amount capacity.Resource) {
	var change Change
	if account := &f.accounts[user]; account.Charge(direction, capacity.DefaultPartition, amount, &change) == nil {
		f.Charge(f.Rules.Number(capacity.DefaultPartition), account, &change)
	}
}

func (f *fixture) recount() Totals {
	totals := NewTotals(f.Rules)
	for user := range f.accounts {
		totals.Include(f.Rules, name(user), &f.accounts[user])
	}
	return totals
}

func newFixture(t *testing.T, calculator capacity.Calculator) *fixture {
	t.Helper()
	rules, err := NewRules(capacity.Queue{
		Calculator: calculator, MinAllocation: containers(1), Factor: 10,
		Weights:    map[string]float32{name(1): 2},
		Partitions: map[string]capacity.Partition{"": {Total: containers(5000), Min: containers(500), Max: containers(5000)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{Ledger: NewLedger(rules)}
	for user := range f.accounts {
		for _, event := range []Event{Submit, Start, Ask} {
			f.apply(user, event)
		}
	}
	return f
}

func TestARememberedLimitIsThatOfTheAccounts(t *testing.T) {
	const steps = 20_000
	for _, calculator := range []capacity.Calculator{capacity.DefaultCalculator, capacity.DominantCalculator} {
		f, random := newFixture(t, calculator), rand.New(rand.NewPCG(1, 0))
		partition := f.Rules.Number(capacity.DefaultPartition)
		remembered := 0
		for step := range steps {
			user := random.IntN(len(f.accounts))
			if random.IntN(200) == 0 {
				f.apply(user, []Event{Ask, Satisfied}[random.IntN(2)])
			}
			f.charge(user, random.IntN(100) < 52, containers(1))

			scope := []capacity.Scope{capacity.ActiveUsers, capacity.AllUsers}[step/1000%2]
			limit := LimitOf(scope, capacity.RespectExclusivity)
			if f.Pages[partition].Known.Has(limit) {
				remembered++
			}
			totals := f.recount()
			want := totals.Base(f.Rules, partition, scope, capacity.RespectExclusivity)
			if got := f.Base(partition, limit); got != want {
				t.Fatalf("%v calculator, step %d: the base is %v, want %v", calculator, step, got, want)
			}
		}
		if remembered < steps/10 {
			t.Errorf("%v calculator: only %d of %d limits outlasted a write", calculator, remembered, steps)
		}
	}
}
