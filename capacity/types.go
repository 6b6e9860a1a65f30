package capacity

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Types names the further components of a Resource, such as yarn.io/gpu, in
// order. Its readers add a name when they first meet it.
type Types []string

// Index returns the component that holds the named type.
func (t *Types) Index(name string) (int, error) {
	switch name {
	case "memory", "memory-mb", "memory_mb":
		return 0, nil
	case "vcores":
		return 1, nil
	}
	if !slices.Contains(*t, name) {
		if len(*t) == Dimensions-2 {
			return 0, fmt.Errorf("resource type %q is one too many: at most %d are supported beside memory and vcores, and %s are in use",
				name, Dimensions-2, strings.Join(*t, " and "))
		}
		*t = append(*t, name)
	}
	return 2 + slices.Index(*t, name), nil
}

// Name returns the name of component i.
func (t Types) Name(i int) string {
	switch {
	case i < 2:
		return [...]string{"memory", "vcores"}[i]
	case i-2 < len(t):
		return t[i-2]
	}
	return fmt.Sprintf("resource%d", i+1)
}

var (
	amountPattern = regexp.MustCompile(`^([\pL\pN_./-]+)\s*=\s*(\d+)\s*([A-Za-z]*)$`)
	bytesPerUnit  = map[string]int64{
		"": 1 << 20, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50,
		"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15,
	}
)

// Parse reads a resource such as "memory=100Gi,vcores=20,yarn.io/gpu=2".
// Memory with no unit is in MiB.
func (t *Types) Parse(text string) (Resource, error) {
	var r Resource
	var seen [Dimensions]bool
	for item := range strings.SplitSeq(text, ",") {
		match := amountPattern.FindStringSubmatch(strings.TrimSpace(item))
		if match == nil {
			return r, fmt.Errorf("%q is not NAME=AMOUNT with a whole amount, as in memory=100Gi,vcores=100", strings.TrimSpace(item))
		}
		name, digits, unit := match[1], match[2], match[3]
		i, err := t.Index(name)
		if err != nil {
			return r, err
		}
		if seen[i] {
			return r, fmt.Errorf("%s is given twice in %q", t.Name(i), text)
		}
		seen[i] = true
		amount, _ := new(big.Int).SetString(digits, 10)
		switch bytes, known := bytesPerUnit[unit]; {
		case i > 0 && unit != "":
			return r, fmt.Errorf("%s takes a plain number, not the unit %q", name, unit)
		case !known:
			return r, fmt.Errorf("unknown memory unit %q: use Ki, Mi, Gi, Ti, Pi, k, M, G, T or P", unit)
		default:
			amount.Rsh(amount.Mul(amount, big.NewInt(bytes)), 20)
		}
		if amount.Cmp(big.NewInt(MaxAmount)) >= 0 {
			return r, fmt.Errorf("%s is too large: the limit is %d", match[0], int64(MaxAmount-1))
		}
		r = r.With(i, amount.Int64())
	}
	return r, nil
}

// Format prints r as Parse reads it.
func (t Types) Format(r Resource) string {
	text := fmt.Sprintf("memory=%d,vcores=%d", r.MemoryMB, r.VCores)
	if r.MemoryMB != 0 && r.MemoryMB%1024 == 0 {
		text = fmt.Sprintf("memory=%dGi,vcores=%d", r.MemoryMB/1024, r.VCores)
	}
	for i := 2; i < Dimensions; i++ {
		if r.At(i) != 0 {
			text += fmt.Sprintf(",%s=%d", t.Name(i), r.At(i))
		}
	}
	return text
}

// Named returns r as JSON shows it: memory_mb, vcores and each further type.
func (t Types) Named(r Resource) map[string]int64 {
	named := map[string]int64{"memory_mb": r.MemoryMB, "vcores": r.VCores}
	for i, name := range t {
		named[name] = r.At(2 + i)
	}
	return named
}

// FromNamed is the inverse of Named.
func (t *Types) FromNamed(named map[string]int64) (Resource, error) {
	var r Resource
	for _, name := range slices.Sorted(maps.Keys(named)) {
		i, err := t.Index(name)
		if err != nil {
			return r, err
		}
		r = r.With(i, named[name])
	}
	return r, nil
}
