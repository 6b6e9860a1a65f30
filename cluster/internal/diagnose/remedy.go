package diagnose

import (
	"math"
	"sort"
	"strconv"
	"strings"
)

// remedy is the least change that removes a cause.
type remedy struct {
	changes []change
	words   []string // These sentences advise what no setting can do, or add what is worth knowing.
	// isOpenEnded is set if the state after the remedy is not known. The next cause cannot be known either.
	isOpenEnded bool
}

type change struct{ key, value string }

var (
	keyEscapes   = strings.NewReplacer(`\`, `\\`, " ", `\ `, "=", `\=`, ":", `\:`)
	valueEscapes = strings.NewReplacer(`\`, `\\`)
)

// line writes the change for an overlay, where a user such as CORP\ann needs Java's escapes.
func (c change) line() string { return keyEscapes.Replace(c.key) + "=" + valueEscapes.Replace(c.value) }

// advise returns a remedy that consists of words alone.
func advise(words ...string) remedy { return remedy{words: words, isOpenEnded: true} }

// tunable is a numeric setting that loosens a limit as it rises.
type tunable struct {
	key     string
	value   func(*demandState) *float32
	most    float64
	perUnit float64 // This many values are tried in each unit, so 100 means hundredths.
}

// raiseUntilClear raises every one of the settings, each by as little as it can, until blocks is false. If that
// succeeds, it applies the new values to s and returns them. Otherwise it leaves s as it was.
//
// It starts with all the settings at their highest, and lowers them in order. So the first gets the least value that
// works while the others are at their highest, and each later one gets the least that works beside those before it.
func (s *demandState) raiseUntilClear(
	blocks func(*demandState) bool, tunables ...tunable,
) (changes []change, cleared bool) {
	raised := s.copy()
	raised.inForce = inForce{} // Hadoop works its limits out again when the queues are refreshed.
	for _, k := range tunables {
		most := k.at(k.last())
		if most <= *k.value(s) {
			return nil, false
		}
		*k.value(raised) = most
	}
	if blocks(raised) {
		return nil, false
	}
	for _, k := range tunables {
		first := int(math.Floor(float64(*k.value(s))*k.perUnit+1e-3)) + 1
		// The search ends on a value that it has tried and that passed, or on the highest, which passed earlier.
		least := first + sort.Search(k.last()-first, func(i int) bool {
			*k.value(raised) = k.at(first + i)
			return !blocks(raised)
		})
		*k.value(raised) = k.at(least)
		changes = append(changes, change{k.key, decimal(k.at(least))})
	}
	*s = *raised
	return changes, true
}

func (k tunable) last() int { return int(math.Floor(k.most * k.perUnit)) }

func (k tunable) at(index int) float32 { return float32(float64(index) / k.perUnit) }

func decimal(x float32) string { return strconv.FormatFloat(float64(x), 'f', -1, 32) }
