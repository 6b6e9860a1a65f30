package scheduler

import (
	"math"

	"github.com/headroom/headroom/capacity"
)

// MasterRule is the arithmetic of a leaf's two limits on masters, with Hadoop's roundings.
type MasterRule struct {
	Calculator          capacity.Calculator
	Step                capacity.Resource // Step is the minimum allocation.
	Share, MULP, Factor float32           // Share is maximum-am-resource-percent.
}

// QueueLimit returns the limit on all masters of the leaf. The base is the leaf's guarantee, or what the leaf could hold
// beside the other queues if that is more.
func (r MasterRule) QueueLimit(base capacity.Resource) capacity.Resource {
	return r.part(base, r.Share)
}

// UserPart is a user's part of the queue. Claimants are the users that ask, and those whose every application waits.
func (r MasterRule) UserPart(claimants int, weight float32) float32 {
	return min(max(r.MULP/100, 1/float32(max(claimants, 1)))*weight, 1)
}

// UserLimit returns the limit on one user's masters, which the caller must still cut to the queue's limit. A guarantee of
// 100 GiB, a share of 0.1, a user's part of 0.25 and a factor of 2 give 5 GiB.
func (r MasterRule) UserLimit(guarantee capacity.Resource, userPart float32) capacity.Resource {
	if r.Factor == capacity.NoFactor {
		return r.part(guarantee, r.Share)
	}
	return r.part(guarantee, r.Share*userPart*r.Factor)
}

// part multiplies and rounds up to the minimum allocation, as each calculator does.
func (r MasterRule) part(amount capacity.Resource, fraction float32) (part capacity.Resource) {
	if r.Calculator == capacity.DefaultCalculator {
		// The conversion keeps arm64 from fusing the multiply with the add.
		part.MemoryMB = int64(min(float64(float64(amount.MemoryMB)*float64(fraction))+0.5, 1<<60))
		return part.RoundUp(r.Step)
	}
	for i := range capacity.Dimensions {
		exact := float64(float32(float64(amount.At(i)) * float64(fraction)))
		part = part.With(i, int64(min(math.Ceil(exact), 1<<60)))
	}
	return part.RoundUp(r.Step)
}
