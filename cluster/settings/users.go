package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/capacity"
)

const (
	// maxCopiedWeights bounds the inherited weights that are copied. A queue with weights of its own copies its
	// parent's, so the copies grow as users times queues.
	maxCopiedWeights = 2_000_000
	maxWeight        = 1 << 30
)

// userWeights are the weights in force in a queue. A queue that sets none shares
// its parent's.
type userWeights struct {
	byUser map[string]float32
	keys   map[string]string // It holds the key that gives each user's weight.
	// These are the users with the extreme weights, which are the only ones that a leaf must check.
	lightest, heaviest string
}

func (r *reader) weights(path string, parent userWeights) userWeights {
	own := userWeights{byUser: map[string]float32{}, keys: map[string]string{}}
	for key, rest := range r.under(Prefix + path + ".user-settings.") {
		if user, isWeight := strings.CutSuffix(rest, ".weight"); isWeight && user != "" {
			own.byUser[user], own.keys[user] = r.number(key, 1), key
		} else if user, isMULP := strings.CutSuffix(rest, "."+MULPSetting); isMULP {
			r.warn(key, "is ignored: write %s", printable(Prefix+path+".user-settings."+user+".weight"))
		}
	}
	if len(own.byUser) == 0 || !r.mayCopy(path, parent.byUser) {
		return parent
	}
	for user, weight := range parent.byUser {
		if _, overridden := own.byUser[user]; !overridden {
			own.byUser[user], own.keys[user] = weight, parent.keys[user]
		}
	}
	users := slices.Sorted(maps.Keys(own.byUser))
	byWeight := func(a, b string) int { return cmp.Compare(own.byUser[a], own.byUser[b]) }
	own.lightest, own.heaviest = slices.MinFunc(users, byWeight), slices.MaxFunc(users, byWeight)
	return own
}

func (r *reader) mayCopy(path string, weights map[string]float32) bool {
	r.copiedWeights += len(weights)
	if r.copiedWeights > maxCopiedWeights {
		r.fail(Prefix+path+".user-settings", "takes the inherited weights, summed over the queues that add "+
			"their own, past the limit of %d", maxCopiedWeights)
	}
	return r.err == nil
}

func (r *reader) users(path string, weights userWeights) *capacity.Queue {
	mulpKey, factorKey, formulaKey := r.key(path, MULPSetting), r.key(path, FactorSetting), r.key(path, formulaSetting)
	q := &capacity.Queue{MULP: r.number(mulpKey, 100), Factor: r.number(factorKey, 1), Weights: weights.byUser}
	if r.kinds[path] == Flexible && !r.set.Has(factorKey) {
		q.Factor = capacity.NoFactor
	}
	if q.MULP < 0 {
		r.fail(mulpKey, "is %v, and must be 0 or more", q.MULP)
	}
	if q.Factor < 0 && q.Factor != capacity.NoFactor {
		r.fail(factorKey, "is %v, and must be -1, or 0 or more", q.Factor)
	}
	if name, given := r.text(formulaKey); given {
		if err := q.Formula.UnmarshalText([]byte(name)); err != nil {
			r.fail(formulaKey, "has an %v", err)
		}
	}
	for _, user := range []string{weights.lightest, weights.heaviest} {
		if weight := q.Weights[user]; weight < 0 || weight > heaviestAllowed(q.MULP) {
			r.fail(weights.keys[user], "is %v, and must be from 0 to %v in %s, which is 100 over its %s of %v",
				weight, heaviestAllowed(q.MULP), path, MULPSetting, q.MULP)
		}
	}
	r.addUserMinimums(path, q)
	return q
}

func heaviestAllowed(mulp float32) float32 { return min(100/min(max(mulp, 0), 100), maxWeight) }

// addUserMinimums turns each <leaf>.<user>.minimum-user-limit-percent into a weight.
func (r *reader) addUserMinimums(path string, q *capacity.Queue) {
	start, copied := Prefix+path+".", false
	for key, rest := range r.under(start) {
		user, found := strings.CutSuffix(rest, "."+MULPSetting)
		if !found || !r.isUser(key, start, user) {
			continue
		}
		percent := r.number(key, 0)
		switch {
		case percent < 0 || percent > 100:
			r.fail(key, "is %v, and must be from 0 to 100", percent)
		case q.MULP == 0:
			r.fail(key, "needs a %s above 0 in the queue, as it becomes a multiple of that", MULPSetting)
		case !copied && r.mayCopy(path, q.Weights):
			inherited := q.Weights
			q.Weights, copied = map[string]float32{}, true
			maps.Copy(q.Weights, inherited)
		}
		if r.err != nil {
			return
		}
		weight := percent / q.MULP
		// A limit is rounded down, so a weight that float32 has made a little too small is raised to the next value.
		if float64(weight)*float64(q.MULP) < float64(percent) {
			weight = math.Nextafter32(weight, math.MaxFloat32)
		}
		weight = min(weight, heaviestAllowed(q.MULP))
		replaced := ""
		if old, given := q.Weights[user]; given && old != weight {
			replaced = fmt.Sprintf(", in place of %v", old)
		}
		q.Weights[user] = weight
		r.warn(key, "is honoured here, but Hadoop ignores it and needs %s = %v%s",
			printable(start+"user-settings."+user+".weight"), weight, replaced)
	}
}

// isUser tells a user's name, which may have dots, from a group of settings and
// from a queue that has been removed.
func (r *reader) isUser(key, start, name string) bool {
	first, _, _ := strings.Cut(name, ".")
	switch first {
	case "", "user-settings", "accessible-node-labels", "leaf-queue-template", "auto-queue-creation-v2", "*":
		return false
	}
	for _, queue := range []string{first, name} {
		if r.set.Has(start+queue+".capacity") || r.set.Has(start+queue+".queues") {
			return false
		}
	}
	for other, setting := range r.under(start + name + ".") {
		if !strings.HasSuffix(setting, MULPSetting) {
			r.warn(key, "is ignored: beside %s it looks like the leftover of a removed queue, not like a user's",
				printable(other))
			return false
		}
	}
	return true
}
