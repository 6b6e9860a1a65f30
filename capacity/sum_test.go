package capacity

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumRoundsOnceBeyond64Bits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	sum, want := Sum{}, new(big.Int)
	for range 5000 {
		units := random.Int64()>>random.IntN(40) - random.Int64()>>8
		sum = sum.Add(units)
		want.Add(want, big.NewInt(units))
		if rounded, _ := new(big.Float).SetInt(want).Float32(); sum.float() != max(rounded, 0) {
			t.Fatalf("%v reads as %v, want %v", want, sum.float(), rounded)
		}
	}
	if want.IsInt64() {
		t.Error("the sum never left 64 bits")
	}
}

func TestSumAdd(t *testing.T) {
	const quarter = 1 << 62 // This is a quarter of 2^64. Above 2^64, float32 values are 2^41 apart.
	for _, c := range []struct {
		name  string
		units []int64
		want  float32
	}{
		{"nothing", nil, 0},
		{"5 − 3", []int64{5, -3}, 2},
		{"a negative sum reads as zero", []int64{3, -4}, 0},
		{"but is remembered: 3 − 4 + 2", []int64{3, -4, 2}, 1},
		{"a small term outlives a large one", []int64{1, quarter, -quarter}, 1},
		{"a carry", []int64{quarter, quarter, quarter, quarter}, 1 << 64},
		{"a borrow", []int64{quarter, quarter, quarter, quarter, -quarter}, 3 * quarter},
		{"half a step rounds to even", []int64{quarter, quarter, quarter, quarter, 1 << 40}, 1 << 64},
		{"one unit more rounds up", []int64{quarter, quarter, quarter, quarter, 1<<40 + 1}, 1<<64 + 1<<41},
		{"three units more round up", []int64{quarter, quarter, quarter, quarter, 1<<40 + 3}, 1<<64 + 1<<41},
	} {
		var sum Sum
		for _, units := range c.units {
			sum = sum.Add(units)
		}
		if got := sum.float(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestWeightUnits(t *testing.T) {
	for weight, want := range map[float32]int64{
		0:               0,
		1.0 / (1 << 33): 0,
		1.0 / (1 << 32): 1,
		0.1:             13_421_773 << (32 - 27), // 0.1 in float32 is 13,421,773 / 2^27
		1:               1 << 32,
		2.5:             5 << 31,
		1 << 30:         1 << 62,
	} {
		if got := WeightUnits(weight); got != want {
			t.Errorf("weight %v: got %d units, want %d", weight, got, want)
		}
	}
}
