package index

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// A key stands for a name in two words. For a name of up to 16 bytes, the key and the length together determine
// the name, so it can be hashed and compared in registers. For a longer name the key is a hash.
//
// The empty name's key is not zero, so no name matches Index.removed, which has a zero key and an empty name.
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

// key takes the first and the last bytes of a short name, which may overlap. For example, the key of the 10
// bytes "node-12345" is "node-123" and "de-12345".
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
