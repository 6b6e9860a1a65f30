package capacity

import "math"

// The float widths and roundings below are Hadoop's, bit for bit. Each helper returns early on zero, so that an
// unused component costs only one branch.

// saturation is the largest integer that truncate returns. Go leaves an overflowing conversion from a float
// undefined. The value is well below the largest int64, so that later sums stay in range too.
const saturation = 1 << 61

func truncate(x float64) int64 {
	if x >= saturation {
		return saturation
	}
	return int64(x)
}

func scale(x int64, f float64) int64 {
	if x == 0 {
		return 0
	}
	return truncate(float64(x) * f)
}

func scaleUp(x int64, f float32) int64 {
	if x == 0 {
		return 0
	}
	return truncate(math.Ceil(float64(float32(float64(x) * float64(f)))))
}

func divideUp(x int64, f float32) int64 {
	if x == 0 {
		return 0
	}
	return truncate(math.Ceil(float64(float32(x) / f)))
}

func roundUp(x, step int64) int64 {
	if step <= 1 {
		return x
	}
	return (x + step - 1) / step * step
}

func roundDown(x, step int64) int64 {
	if step <= 1 {
		return x
	}
	return x / step * step
}

func (r Resource) scaleUp(f float32) Resource {
	return Resource{scaleUp(r.MemoryMB, f), scaleUp(r.VCores, f), scaleUp(r.third, f), scaleUp(r.fourth, f)}
}

func (r Resource) divideUp(f float32) Resource {
	if f <= 0 {
		return Resource{}
	}
	return Resource{divideUp(r.MemoryMB, f), divideUp(r.VCores, f), divideUp(r.third, f), divideUp(r.fourth, f)}
}

func (r Resource) percent(p float32) Resource {
	r = r.Scale(float64(p))
	return Resource{(r.MemoryMB + 99) / 100, (r.VCores + 99) / 100, (r.third + 99) / 100, (r.fourth + 99) / 100}
}

// RoundUp rounds each component up to a multiple of step's, unless that is zero.
func (r Resource) RoundUp(step Resource) Resource {
	return Resource{
		roundUp(r.MemoryMB, step.MemoryMB), roundUp(r.VCores, step.VCores),
		roundUp(r.third, step.third), roundUp(r.fourth, step.fourth),
	}
}

// RoundDown rounds each component down to a multiple of step's, unless that is zero.
func (r Resource) RoundDown(step Resource) Resource {
	return Resource{
		roundDown(r.MemoryMB, step.MemoryMB), roundDown(r.VCores, step.VCores),
		roundDown(r.third, step.third), roundDown(r.fourth, step.fourth),
	}
}
