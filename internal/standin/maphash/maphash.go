// Package maphash stands in for hash/maphash in a plugin that is built for controlled interleavings. The real
// hashes differ from process to process, so a replay would find a key in another bucket or shard.
package maphash

import (
	"encoding/binary"
	"hash"
	"slices"

	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/internal/standin/control"
)

// Seed stands in for the standard type.
type Seed struct{ value uint64 }

// MakeSeed returns a seed that follows from the schedule. Outside a run it returns a fixed seed.
func MakeSeed() Seed {
	if r := schedule.Current(); r != nil {
		return Seed{r.Rand.Uint64()}
	}
	return Seed{1}
}

// sum is FNV-1a, followed by a final mix so that the low bits depend on the high bits too.
func sum[Text string | []byte](seed Seed, text Text) uint64 {
	state := seed.value
	for i := range len(text) {
		state = (state ^ uint64(text[i])) * 0x100000001b3
	}
	state = (state ^ state>>32) * 0x9e3779b97f4a7c15
	return state ^ state>>29
}

// String stands in for the standard function.
func String(seed Seed, text string) uint64 { return sum(seed, text) }

// Bytes stands in for the standard function.
func Bytes(seed Seed, text []byte) uint64 { return sum(seed, text) }

// Comparable stands in for the standard function.
func Comparable[T comparable](seed Seed, value T) uint64 {
	if text, isString := any(value).(string); isString {
		return sum(seed, text)
	}
	return sum(seed, control.Identity(value))
}

// Hash stands in for the standard type.
type Hash struct {
	seed    Seed
	written []byte
}

// WriteComparable stands in for the standard function.
func WriteComparable[T comparable](h *Hash, value T) {
	h.written = binary.LittleEndian.AppendUint64(h.written, Comparable(h.seed, value))
}

func (h *Hash) Write(text []byte) (int, error) {
	h.written = append(h.written, text...)
	return len(text), nil
}

func (h *Hash) WriteString(text string) (int, error) { return h.Write([]byte(text)) }

func (h *Hash) WriteByte(b byte) error {
	h.written = append(h.written, b)
	return nil
}

func (h *Hash) Clone() (hash.Cloner, error) { return &Hash{h.seed, slices.Clone(h.written)}, nil }

func (h *Hash) Seed() Seed             { return h.seed }
func (h *Hash) SetSeed(seed Seed)      { h.seed, h.written = seed, nil }
func (h *Hash) Reset()                 { h.written = nil }
func (h *Hash) Sum64() uint64          { return sum(h.seed, h.written) }
func (h *Hash) Sum(into []byte) []byte { return binary.LittleEndian.AppendUint64(into, h.Sum64()) }
func (h *Hash) Size() int              { return 8 }
func (h *Hash) BlockSize() int         { return 128 }
