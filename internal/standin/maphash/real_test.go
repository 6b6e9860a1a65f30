package maphash

import (
	"hash"
	"hash/maphash"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/internal/standin/standintest"
)

// hashCalls notes only which sums are equal, since the sums themselves are arbitrary.
func hashCalls[S, H any, P interface {
	*H
	hash.Cloner
	Sum64() uint64
	SetSeed(S)
	WriteString(string) (int, error)
}](makeSeed func() S, sum func(S, string) uint64,
) standintest.Calls {
	return func(r *rand.Rand, note func(...any)) {
		seed, h, firstSeen := makeSeed(), P(new(H)), map[uint64]int{}
		h.SetSeed(seed)
		for i := range 30 {
			text := []string{"", "a", "b", "ab"}[r.IntN(4)]
			switch r.IntN(4) {
			case 0:
				h.Reset()
			case 1:
				clone, _ := h.Clone()
				_, _ = h.WriteString("not in the clone")
				h = clone.(P)
			default:
				note(h.WriteString(text))
			}
			for _, value := range []uint64{h.Sum64(), sum(seed, text)} {
				if firstSeen[value] == 0 {
					firstSeen[value] = len(firstSeen) + 1
				}
				note(i, firstSeen[value], h.Size(), h.BlockSize())
			}
		}
	}
}

func TestHashIsLikeTheRealOne(t *testing.T) {
	standintest.Compare(t, hashCalls[maphash.Seed, maphash.Hash](maphash.MakeSeed, maphash.String),
		hashCalls[Seed, Hash](MakeSeed, String))
}
