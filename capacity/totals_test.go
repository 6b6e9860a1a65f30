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
