package capacity

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var (
	amountPattern = regexp.MustCompile(`^([\pL\pN_./-]+)\s*[=:]\s*(\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})\s*([A-Za-z]*)$`)
	commaInNumber = regexp.MustCompile(`\d,\d+\s*[A-Za-z]*\s*(,|$)`)
	binaryUnit    = regexp.MustCompile(`^(?i)[KMGTP]iB?$`)
	ambiguousUnit = regexp.MustCompile(`^(?i)[KMGTP]B?$`)

	decimalUnits = map[string]int64{"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
	// These names are refused with a hint. Each would otherwise become a further resource type, and leave the
	// intended type at zero.
	mistakenNames = map[string]string{
		"mem": "memory", "ram": "memory", "mb": "memory", "memorymb": "memory",
		"vcore": "vcores", "core": "vcores", "cores": "vcores", "cpu": "vcores", "cpus": "vcores", "vcpus": "vcores",
	}
)

const mebibyte = 1 << 20

// Parse reads a resource such as "memory=1.5Ti,vcores=20,yarn.io/gpu=2". It also
// takes the configuration's "[memory=4096,vcores=4]" and the "<memory:4096,
// vCores:4>" of Hadoop's messages. Memory with no unit is in MiB, and is rounded
// down to whole MiB.
func (t *Types) Parse(text string) (Resource, error) {
	var r Resource
	var seen [Dimensions]bool
	items := unwrap(strings.TrimSpace(text))
	if commaInNumber.MatchString(items) {
		return r, fmt.Errorf("%q has a comma in a number: type it without separators, as in 10000 or 1.5Gi", text)
	}
	for item := range strings.SplitSeq(items, ",") {
		i, amount, err := t.parseItem(strings.TrimSpace(item))
		if err != nil {
			return r, err
		}
		if seen[i] {
			return r, fmt.Errorf("%s is given twice in %q", t.Name(i), text)
		}
		seen[i] = true
		r = r.With(i, amount)
	}
	return r, nil
}

func unwrap(text string) string {
	for _, brackets := range []string{"[]", "<>"} {
		if strings.HasPrefix(text, brackets[:1]) && strings.HasSuffix(text, brackets[1:]) {
			return text[1 : len(text)-1]
		}
	}
	return text
}

func (t *Types) parseItem(item string) (component int, amount int64, err error) {
	match := amountPattern.FindStringSubmatch(item)
	if match == nil {
		return 0, 0, fmt.Errorf("%q is not NAME=AMOUNT, as in memory=100Gi,vcores=100", item)
	}
	name, number, unit := match[1], match[2], match[3]
	if meant, mistaken := mistakenNames[strings.ToLower(name)]; mistaken {
		return 0, 0, fmt.Errorf("YARN has no resource %q: type %s", name, meant)
	}
	if component, err = t.Index(name); err != nil {
		return 0, 0, err
	}

	exact, _ := new(big.Rat).SetString(number)
	switch {
	case component == 0 && unit != "":
		bytes, err := bytesIn(number, unit)
		if err != nil {
			return 0, 0, err
		}
		exact.Mul(exact, big.NewRat(bytes, mebibyte))
	case unit == "k":
		exact.Mul(exact, big.NewRat(1000, 1))
	case unit != "":
		return 0, 0, fmt.Errorf("%s takes a plain number, not the unit %q", name, unit)
	}
	if !exact.IsInt() && (component > 0 || unit == "") {
		return 0, 0, fmt.Errorf("%s is not a whole number: only memory with a unit, as in 1.5Gi, may have a fraction",
			item)
	}
	whole := new(big.Int).Quo(exact.Num(), exact.Denom())
	if whole.Cmp(big.NewInt(MaxAmount)) >= 0 {
		return 0, 0, fmt.Errorf("%s is too large: the limit is %d", item, int64(MaxAmount-1))
	}
	return component, whole.Int64(), nil
}

// bytesIn returns the size of a unit of memory. It needs the number only for its error message.
func bytesIn(number, unit string) (int64, error) {
	letter := strings.ToUpper(unit[:1])
	switch bytes, decimal := decimalUnits[unit]; {
	case decimal:
		return bytes, nil
	case binaryUnit.MatchString(unit):
		return 1 << (10 * (1 + strings.Index("KMGTP", letter))), nil
	case ambiguousUnit.MatchString(unit):
		return 0, fmt.Errorf("%s%s is ambiguous: type %[1]s%[3]si for powers of 1024, as YARN's own %[3]sB are, "+
			"or %[1]s%[4]s for powers of 1000", number, unit, letter, strings.Replace(letter, "K", "k", 1))
	}
	return 0, fmt.Errorf("unknown memory unit %q: use Ki, Mi, Gi, Ti, Pi, k, M, G, T or P", unit)
}
