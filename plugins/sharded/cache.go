package sharded

import (
	"sync/atomic"

	"github.com/headroom/headroom/capacity"
)

// cache is a sequence lock around one Resource: readers write nothing, and a
// store allocates nothing. Its zero value is empty. Writes must not overlap.
type cache struct {
	// sequence is odd while value is whole and current, and only grows. A reader
	// that sees one odd number before and after has read one whole value.
	sequence atomic.Uint64
	value    [capacity.Dimensions]atomic.Int64
}

func (c *cache) load() (value capacity.Resource, current bool) {
	sequence := c.sequence.Load()
	value = c.read()
	return value, sequence%2 == 1 && c.sequence.Load() == sequence
}

func (c *cache) read() capacity.Resource {
	return capacity.Resource{MemoryMB: c.value[0].Load(), VCores: c.value[1].Load()}.With(2, c.value[2].Load()).With(3, c.value[3].Load())
}

// store leaves the cache line alone if nothing has changed, so that readers on
// other cores keep their copies.
func (c *cache) store(value capacity.Resource) {
	if old, current := c.load(); current && old == value {
		return
	}
	c.clear()
	for i := range c.value {
		c.value[i].Store(value.At(i))
	}
	c.sequence.Add(1)
}

func (c *cache) clear() {
	if c.sequence.Load()%2 == 1 {
		c.sequence.Add(1)
	}
}
