// Package suggest finds the word that a user probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the known word that is most like word, whatever their letter
// case. It reports false if more than about a third of word would have to
// change. Of equally close words, the first is chosen.
func Closest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	closest, found := "", false
	allowed := len(word)/3 + 1
	for _, candidate := range known {
		// A candidate that is this much shorter cannot be close enough, so the quadratic comparison is skipped.
		if len(word)-len(candidate) > allowed {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); distance <= allowed {
			closest, found = candidate, true
			allowed = distance - 1
		}
	}
	return closest, found
}
