package diagnose

import (
	"math"
	"sort"
	"strconv"
	"strings"
)

// remedy is the least change that lifts a cause.
type remedy struct {
	changes []change
	words   []string // what no setting does, or what else is worth knowing
	// isOpenEnded is set where the state afterwards is not known, so neither is what binds next.
	isOpenEnded bool
}

type change struct{ key, value string }

var (
	keyEscapes   = strings.NewReplacer(`\`, `\\`, " ", `\ `, "=", `\=`, ":", `\:`)
	valueEscapes = strings.NewReplacer(`\`, `\\`)
)

// line writes the change for an overlay, where a user such as CORP\ann needs Java's escapes.
func (c change) line() string { return keyEscapes.Replace(c.key) + "=" + valueEscapes.Replace(c.value) }

func advise(words ...string) remedy { return remedy{words: words, isOpenEnded: true} }

// knob is a setting that lifts a limit as it rises.
type knob struct {
	key   string
	value func(*situation) *float32
	most  float64
	steps float64 // in a unit: 100 for hundredths
}

// turn raises all the knobs as little as clears the test, and reports whether any values do.
// The earlier a knob is listed, the more it is spared.
func (s *situation) turn(blocks func(*situation) bool, knobs ...knob) (changes []change, cleared bool) {
	trial := s.copy()
	trial.inForce = inForce{} // Hadoop works its limits out again when the queues are refreshed
	for _, k := range knobs {
		most := k.at(k.last())
		if most <= *k.value(s) {
			return nil, false
		}
		*k.value(trial) = most
	}
	if blocks(trial) {
		return nil, false
	}
	for _, k := range knobs {
		first := int(math.Floor(float64(*k.value(s))*k.steps+1e-3)) + 1
		// The search ends on a value that was tried and passed, or on the last, which has.
		least := first + sort.Search(k.last()-first, func(i int) bool {
			*k.value(trial) = k.at(first + i)
			return !blocks(trial)
		})
		*k.value(trial) = k.at(least)
		changes = append(changes, change{k.key, decimal(k.at(least))})
	}
	*s = *trial
	return changes, true
}

func (k knob) last() int { return int(math.Floor(k.most * k.steps)) }

func (k knob) at(step int) float32 { return float32(float64(step) / k.steps) }

func decimal(x float32) string { return strconv.FormatFloat(float64(x), 'f', -1, 32) }
