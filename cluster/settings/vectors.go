package settings

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/capacity"
)

var (
	vectorItem  = regexp.MustCompile(`^ *([\w./-]+) *=( *)([0-9.]+)( *)([A-Za-z]*|%)( *)$`)
	hadoopUnits = regexp.MustCompile(`^([kMGTP]|[KMGTP]i)?$`)
)

// item is one NAME=VALUE between a capacity's brackets.
type item struct {
	name, number, unit string
	spaced             bool // There is a space in or around the value.
}

func (it item) isRelative() bool { return it.unit == "%" || it.unit == "w" }

// vector reads a capacity in brackets. It returns false for heeded if Hadoop would ignore the value.
func (r *reader) vector(key, text string) (a capacity.Allotment, heeded bool) {
	items := r.items(key, text)
	var mixed, hasPercentage, spaced bool
	for _, it := range items {
		mixed, hasPercentage = mixed || it.isRelative(), hasPercentage || it.unit == "%"
		spaced = spaced || it.spaced
	}
	untrimmed := r.untrimmed(key)
	padded := strings.TrimSuffix(untrimmed, "\n") != text
	switch {
	case r.err != nil:
		return a, false
	case padded && strings.TrimSuffix(strings.ReplaceAll(untrimmed, " ", ""), "\n") != strings.ReplaceAll(text, " ", ""):
		r.unloadable(key, "remove the line breaks and tabs around the brackets")
	case padded && r.legacy && r.lenient:
		r.warn(key, "is %q, and Hadoop would ignore it for the space around the brackets", untrimmed)
	case padded && r.legacy:
		r.warn(key, "is %q, and Hadoop ignores it for the space around the brackets", untrimmed)
		return a, false
	case spaced && !padded && !hasPercentage:
		r.unloadable(key, "remove the spaces in and around each amount")
	}
	switch {
	case mixed && r.legacy:
		r.warn(key, "is the mixed capacity vector %q, which Hadoop ignores unless %s is false", text, Prefix+LegacyMode)
		r.skipsSums = r.lenient
		return a, false
	case mixed:
		return r.mixed(key, items), true
	}
	return r.absolute(key, items), true
}

func (r *reader) items(key, text string) (items []item) {
	inner, closed := strings.CutSuffix(text[1:], "]")
	if !closed {
		r.fail(key, "is %q, which lacks its closing ]", text)
	}
	for each := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(inner), ","), ",") {
		match := vectorItem.FindStringSubmatch(each)
		if match == nil {
			r.fail(key, "is %q: %q is not NAME=AMOUNT, as in [memory=100Gi,vcores=100]", text, each)
			return nil
		}
		items = append(items, item{match[1], match[3], match[5], match[2]+match[4]+match[6] != ""})
	}
	return items
}

func (r *reader) absolute(key string, items []item) capacity.Allotment {
	var amount capacity.Resource
	for _, it := range items {
		if i, known := r.component(key, it.name); known {
			amount = amount.With(i, r.amount(key, it))
		}
	}
	if amount.MemoryMB == 0 && !amount.IsZero() && r.legacy {
		r.warn(key, "is %q, and with no memory Hadoop counts it as not set", r.untrimmed(key))
		amount = capacity.Resource{}
	}
	return capacity.Allotment{Unit: capacity.Absolute, Amount: amount}
}

func (r *reader) mixed(key string, items []item) capacity.Allotment {
	a := capacity.Allotment{Unit: capacity.Mixed}
	for i := range a.Vector {
		a.Vector[i].Unit = capacity.Absolute // A resource that is not named gets an amount of zero.
	}
	for _, it := range items {
		switch i, known := r.component(key, it.name); {
		case !known:
		case it.unit == "%":
			a.Vector[i].Unit, a.Vector[i].Number = capacity.Percentage, r.parseNumber(key, it.number)
		case it.unit == "w":
			a.Vector[i].Unit, a.Vector[i].Number = capacity.Weighted, r.parseNumber(key, it.number)
		default:
			a.Vector[i].Number = float32(r.amount(key, it))
		}
	}
	return a
}

// component returns the index of a resource, given its name. Headroom's flags accept further spellings of memory and
// vcores, but Hadoop drops an item that uses one.
func (r *reader) component(key, name string) (i int, known bool) {
	i, err := r.types.Index(name)
	switch {
	case err != nil:
		r.fail(key, "is %q: %v", r.untrimmed(key), err)
		return 0, false
	case i >= 2 || name == "memory" || name == "memory-mb" || name == "vcores":
		return i, true
	case r.lenient:
		r.warn(key, "names %q, which Hadoop would drop: write %s", name, r.types.Name(i))
		return i, true
	}
	r.warn(key, "names %q, which Hadoop drops: write %s", name, r.types.Name(i))
	return i, false
}

// amount converts any unit to MiB, whatever the resource, as Hadoop does.
func (r *reader) amount(key string, it item) int64 {
	if !hadoopUnits.MatchString(it.unit) {
		const known = "write Ki, Mi, Gi, Ti, Pi, k, M, G, T or P"
		if r.legacy {
			r.warn(key, "has the unit %q, for which Hadoop drops the %s: %s", it.unit, it.name, known)
			return 0
		}
		r.warn(key, "has the unit %q, which Hadoop ignores: %s", it.unit, known)
		it.unit = ""
	}
	if _, err := strconv.ParseInt(it.number, 10, 64); err != nil {
		r.fail(key, "is %q, which Hadoop does not load: %s is not a whole number in range", r.untrimmed(key), it.number)
		return 0
	}
	amount, err := new(capacity.Types).Parse("memory=" + it.number + it.unit)
	if err != nil {
		r.fail(key, "is %q: %v", r.untrimmed(key), err)
	}
	return amount.MemoryMB
}
