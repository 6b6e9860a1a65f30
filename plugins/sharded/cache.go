package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// cache is a sequence lock around one Resource: readers write nothing, and a
// store allocates nothing. Stores must not overlap.
type cache struct {
	// version is that of the totals behind value, or 0 while value changes. A
	// reader that sees one version before and after has read one whole value.
	version atomic.Uint64
	value   [capacity.Dimensions]atomic.Int64
}

func (c *cache) load(version uint64) (value capacity.Resource, fresh bool) {
	if c.version.Load() != version {
		return value, false
	}
	value = c.read()
	return value, c.version.Load() == version
}

func (c *cache) read() capacity.Resource {
	value := capacity.Resource{MemoryMB: c.value[0].Load(), VCores: c.value[1].Load()}
	for i := 2; i < len(c.value); i++ {
		if amount := c.value[i].Load(); amount != 0 {
			value = value.With(i, amount)
		}
	}
	return value
}

func (c *cache) store(version uint64, value capacity.Resource) capacity.Resource {
	if value != c.read() {
		c.version.Store(0)
		for i := range c.value {
			c.value[i].Store(value.At(i))
		}
	}
	c.version.Store(version)
	return value
}
