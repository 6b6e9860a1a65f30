package capacity

import "math/bits"

// Sum is a signed 128-bit total of fixed-point numbers. Unlike Hadoop's running
// float32 sums it is independent of order and never drifts.
type Sum struct{ high, low uint64 }

// Add returns s + units.
func (s Sum) Add(units int64) Sum {
	low, carry := bits.Add64(s.low, uint64(units), 0)
	return Sum{s.high + uint64(units>>63) + carry, low}
}

// float rounds s to float32, once. A negative sum reads as zero.
func (s Sum) float() float32 {
	switch {
	case s.high == 0:
		return float32(s.low)
	case int64(s.high) < 0:
		return 0
	}
	excess := bits.Len64(s.high)
	top := s.high<<(64-excess) | s.low>>excess
	if s.low<<(64-excess) != 0 {
		top |= 1 // This bit stands for the dropped ones, so that they still break a tie in rounding.
	}
	return float32(top) * float32(uint64(1)<<excess)
}

const (
	shareUnit  = 1.0 / (1 << 48)
	weightUnit = 1.0 / (1 << 32)

	// maxShare keeps one user's share in 63 bits. Only a user that holds
	// 16,384 times the partition reaches it.
	maxShare = 1 << 14
	// maxWeight does the same for a weight.
	maxWeight = 1 << 30
)
