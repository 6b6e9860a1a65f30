package index

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// key stands for a name in two words. Together with its length, they are the whole of a name of up to
// 16 bytes, which can then be hashed and compared in registers. Of a longer name they are a hash.
// No name has the zero key and no length.
type key struct{ head, tail uint64 }

const longestWhole = 16

// hasher has random seeds, so that nobody can choose names that collide.
type hasher struct {
	ofLongNames maphash.Seed
	ofKeys      [3]uint64
}

func newHasher() hasher {
	return hasher{maphash.MakeSeed(), [...]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}}
}

// key takes the first and the last bytes of a short name, which overlap unless it fills both words.
func (h *hasher) key(name string) key {
	text, order := []byte(name), binary.LittleEndian
	switch n := len(name); {
	case n > longestWhole:
		return key{head: maphash.String(h.ofLongNames, name)}
	case n >= 8:
		return key{order.Uint64(text), order.Uint64(text[n-8:])}
	case n >= 4:
		return key{uint64(order.Uint32(text)), uint64(order.Uint32(text[n-4:]))}
	case n > 0:
		return key{uint64(name[0])<<8 | uint64(name[n/2]), uint64(name[n-1])}
	}
	return key{head: 1}
}

func (h *hasher) hash(k key) uint64 {
	return mix(mix(k.head^h.ofKeys[0], k.tail^h.ofKeys[1]), h.ofKeys[2])
}

// mix folds the two halves of a product together, so that every bit depends on all bits of both numbers.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}
