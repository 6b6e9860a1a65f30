package account

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/capacity"
)

// books drives a Ledger as a users manager does.
type books struct {
	*Ledger
	accounts [8]Account
}

func name(user int) string { return fmt.Sprint("user", user) }

func (b *books) apply(user int, event Event) {
	account := &b.accounts[user]
	before := account.Status()
	if account.Apply(event, 1) == nil {
		b.ChangeStatus(name(user), account, before, account.Status())
	}
}

func (b *books) charge(user int, direction Direction, amount capacity.Resource) {
	var change Change
	if account := &b.accounts[user]; account.Charge(direction, capacity.DefaultPartition, amount, &change) == nil {
		b.Charge(b.Rules.Number(capacity.DefaultPartition), account, &change)
	}
}

func (b *books) recount() Totals {
	totals := NewTotals(b.Rules)
	for user := range b.accounts {
		totals.Include(b.Rules, name(user), &b.accounts[user])
	}
	return totals
}

func newBooks(t *testing.T, calculator capacity.Calculator) *books {
	t.Helper()
	rules, err := NewRules(capacity.Queue{
		Calculator: calculator, MinAllocation: containers(1), Factor: 10,
		Weights:    map[string]float32{name(1): 2},
		Partitions: map[string]capacity.Partition{"": {Total: containers(5000), Min: containers(500), Max: containers(5000)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	b := &books{Ledger: NewLedger(rules)}
	for user := range b.accounts {
		for _, event := range []Event{Submit, Start, Ask} {
			b.apply(user, event)
		}
	}
	return b
}

func TestARememberedLimitIsThatOfTheAccounts(t *testing.T) {
	const steps = 20_000
	for _, calculator := range []capacity.Calculator{capacity.DefaultCalculator, capacity.DominantCalculator} {
		b, random := newBooks(t, calculator), rand.New(rand.NewPCG(1, 0))
		partition := b.Rules.Number(capacity.DefaultPartition)
		remembered := 0
		for step := range steps {
			user := random.IntN(len(b.accounts))
			if random.IntN(200) == 0 {
				b.apply(user, []Event{Ask, Satisfied}[random.IntN(2)])
			}
			b.charge(user, random.IntN(100) < 52, containers(1))

			scope := []capacity.Scope{capacity.ActiveUsers, capacity.AllUsers}[step/1000%2]
			limit := LimitOf(scope, capacity.RespectExclusivity)
			if b.Pages[partition].Known.Has(limit) {
				remembered++
			}
			totals := b.recount()
			want := totals.Base(b.Rules, partition, scope, capacity.RespectExclusivity)
			if got := b.Base(partition, limit); got != want {
				t.Fatalf("%v calculator, step %d: the base is %v, want %v", calculator, step, got, want)
			}
		}
		if remembered < steps/10 {
			t.Errorf("%v calculator: only %d of %d limits outlasted a write", calculator, remembered, steps)
		}
	}
}
