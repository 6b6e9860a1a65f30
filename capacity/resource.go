package capacity

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Dimensions is the number of components in a Resource: memory, vcores and two further types. Go keeps a struct
// of four words in registers. With a fifth, every operation would go through memory.
const Dimensions = 4

// MaxAmount bounds each component of a node, and of what one user holds in one
// partition, so that sums over millions of either fit in 64 bits.
const MaxAmount = 1 << 40

// Resource is a vector of amounts. [Types] names the further components.
type Resource struct {
	MemoryMB, VCores int64
	third, fourth    int64
}

// At returns component i: 0 is memory, 1 is vcores, the rest are further types.
func (r Resource) At(i int) int64 {
	switch i {
	case 0:
		return r.MemoryMB
	case 1:
		return r.VCores
	case 2:
		return r.third
	}
	return r.fourth
}

// With returns r with component i set to amount.
func (r Resource) With(i int, amount int64) Resource {
	switch i {
	case 0:
		r.MemoryMB = amount
	case 1:
		r.VCores = amount
	case 2:
		r.third = amount
	default:
		r.fourth = amount
	}
	return r
}

// Add returns r + o.
func (r Resource) Add(o Resource) Resource {
	return Resource{r.MemoryMB + o.MemoryMB, r.VCores + o.VCores, r.third + o.third, r.fourth + o.fourth}
}

// Sub returns r − o.
func (r Resource) Sub(o Resource) Resource {
	return Resource{r.MemoryMB - o.MemoryMB, r.VCores - o.VCores, r.third - o.third, r.fourth - o.fourth}
}

// Scale multiplies each component by f and drops the fraction.
func (r Resource) Scale(f float64) Resource {
	return Resource{scale(r.MemoryMB, f), scale(r.VCores, f), scale(r.third, f), scale(r.fourth, f)}
}

// Least returns the smaller of r and o in each component.
func (r Resource) Least(o Resource) Resource {
	return Resource{min(r.MemoryMB, o.MemoryMB), min(r.VCores, o.VCores), min(r.third, o.third), min(r.fourth, o.fourth)}
}

// Most returns the larger of r and o in each component.
func (r Resource) Most(o Resource) Resource {
	return Resource{max(r.MemoryMB, o.MemoryMB), max(r.VCores, o.VCores), max(r.third, o.third), max(r.fourth, o.fourth)}
}

// IsZero reports whether every component is zero.
func (r Resource) IsZero() bool { return r.MemoryMB|r.VCores|r.third|r.fourth == 0 }

// Fits reports whether no component of r is above that of o.
func (r Resource) Fits(o Resource) bool {
	return r.MemoryMB <= o.MemoryMB && r.VCores <= o.VCores && r.third <= o.third && r.fourth <= o.fourth
}

// InRange reports whether every component is at least 0 and below MaxAmount.
func (r Resource) InRange() bool { return r.below(MaxAmount) }

func (r Resource) below(powerOfTwo uint64) bool {
	return uint64(r.MemoryMB|r.VCores|r.third|r.fourth) < powerOfTwo
}

// String prints r as [Types.Parse] reads it, with placeholders for the names
// of further types.
func (r Resource) String() string { return Types(nil).Format(r) }

type resourceJSON struct {
	MemoryMB int64 `json:"memory_mb"`
	VCores   int64 `json:"vcores"`
	Third    int64 `json:"resource3,omitempty"`
	Fourth   int64 `json:"resource4,omitempty"`
}

// MarshalJSON writes further types under placeholder names. [Types.Named]
// gives their real ones.
func (r Resource) MarshalJSON() ([]byte, error) {
	return json.Marshal(resourceJSON{r.MemoryMB, r.VCores, r.third, r.fourth})
}

// UnmarshalJSON reads what MarshalJSON writes, and refuses other names.
func (r *Resource) UnmarshalJSON(data []byte) error {
	var j resourceJSON
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&j); err != nil {
		return fmt.Errorf("resource %s: %w", data, err)
	}
	*r = Resource{j.MemoryMB, j.VCores, j.Third, j.Fourth}
	return nil
}
