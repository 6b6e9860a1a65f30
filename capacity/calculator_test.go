package capacity_test

import (
	"slices"
	"testing"

	. "github.com/headroom/headroom/capacity"
)

func TestCompareMaxAndMin(t *testing.T) {
	total, empty := vector(1000, 100, 10, 20), vector()
	for _, c := range []struct {
		name        string
		calculator  Calculator
		total, a, b Resource
		want        int // It is 1 if a is greater, and 0 for a tie.
	}{
		{"more memory wins", DefaultCalculator, total, vector(101, 1), vector(100, 99), 1},
		{"equal memory ties", DefaultCalculator, total, vector(100, 1), vector(100, 99), 0},
		{"the total is not needed", DefaultCalculator, empty, vector(101, 1), vector(100, 99), 1},

		{"memory's 50.1% beats vcores' 50%", DominantCalculator, total, vector(501, 1), vector(400, 50), 1},
		{"vcores' 51% beats memory's 50%", DominantCalculator, total, vector(1, 51), vector(500, 40), 1},
		{"the third's 60% beats 50%", DominantCalculator, total, vector(0, 0, 6), vector(500, 50, 5, 10), 1},
		{"the fourth's 55% beats 50%", DominantCalculator, total, vector(0, 0, 0, 11), vector(500, 50, 5, 10), 1},
		{"50% ties, then 21% beats 20%", DominantCalculator, total, vector(500, 21), vector(200, 50), 1},
		{"50% and 20% tie with 20% and 50%", DominantCalculator, total, vector(500, 20), vector(200, 50), 0},
		{"three tie, then 11% beats 10%", DominantCalculator, total, vector(110, 20, 3, 8), vector(400, 30, 2, 2), 1},
		{"vcores that the total lacks are left out", DominantCalculator, vector(1000), vector(5, 1), vector(5, 9), 0},
		{"shares are float64", DominantCalculator, vector(1 << 30), vector(1<<29 + 1), vector(1 << 29), 1},

		{"no total: one greater and none smaller", DominantCalculator, empty, vector(5, 2), vector(5, 1), 1},
		{"no total: one greater and one smaller", DominantCalculator, empty, vector(900, 1), vector(5, 2), 0},
		{"no total: equal", DominantCalculator, empty, vector(5, 2), vector(5, 2), 0},
	} {
		check := func(a, b Resource, order int, greater, lesser Resource) {
			if got := c.calculator.Compare(c.total, a, b); got != order {
				t.Errorf("%s: Compare(%v; %v) is %d, want %d", c.name, a, b, got, order)
			}
			if got := c.calculator.Max(c.total, a, b); got != greater {
				t.Errorf("%s: Max(%v; %v) is %v", c.name, a, b, got)
			}
			if got := c.calculator.Min(c.total, a, b); got != lesser {
				t.Errorf("%s: Min(%v; %v) is %v", c.name, a, b, got)
			}
		}
		if c.want == 0 { // The first operand wins a tie.
			check(c.a, c.b, 0, c.a, c.a)
			check(c.b, c.a, 0, c.b, c.b)
		} else {
			check(c.a, c.b, 1, c.a, c.b)
			check(c.b, c.a, -1, c.a, c.b)
		}
	}
}

func TestTheSameSharesTieInAnyOrder(t *testing.T) {
	total, sorted := vector(10, 10, 10, 10), vector(4, 3, 2, 1)
	// Inserting 1, 2, 3 and 4, each at every place, gives all 24 orders.
	orders := [][]int64{nil}
	for share := int64(1); share <= Dimensions; share++ {
		var longer [][]int64
		for _, order := range orders {
			for at := range len(order) + 1 {
				longer = append(longer, slices.Insert(slices.Clone(order), at, share))
			}
		}
		orders = longer
	}
	for _, order := range orders {
		if got := DominantCalculator.Compare(total, vector(order...), sorted); got != 0 {
			t.Errorf("tenths of %v compare as %d with the same in descending order", order, got)
		}
	}
}

func TestCalculatorNames(t *testing.T) {
	checkNames(t, map[Calculator]string{DefaultCalculator: "default", DominantCalculator: "dominant"})
}
