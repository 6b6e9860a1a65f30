// Package quantity reads counts, numbers and durations as people type them. Its
// errors say what to type instead.
package quantity

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"
)

var (
	// A number is decimal even after a leading zero. Its exponent has at most three digits, because the value is
	// computed in full.
	number = regexp.MustCompile(`(?i)^([+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?) ?([kmg]?)$`)
	scales = map[string]int64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}

	thousands    = regexp.MustCompile(`^[1-9]\d{0,2}([,'’\pZ]\d{3})+$`)
	decimalComma = regexp.MustCompile(`^\d+,\d+$`)
	// dottedThousands matches a number such as 10.000, which could mean ten or ten thousand.
	dottedThousands = regexp.MustCompile(`^[1-9]\d{0,2}(\.\d{3})+$`)
	// No count in a list begins with a zero, so a group such as the 000 of 10,000 must belong to the count before
	// it.
	zeroGroups = regexp.MustCompile(`\d([,\pZ]0\d\d\b)+`)

	notDigit    = regexp.MustCompile(`\D`)
	spaceAtUnit = regexp.MustCompile(`(\pL) +| +(\pL)`)
	// Only a comma or a plain space separates the items of a list. Word processors put other kinds of space between
	// thousands.
	separator = regexp.MustCompile(`\pZ*,\pZ*|\s+`)
)

// parseRational returns the value of a number with no rounding, or nil if the text is not a number.
func parseRational(text string) *big.Rat {
	match := number.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	value, isNumber := new(big.Rat).SetString(strings.ReplaceAll(match[1], "_", ""))
	if !isNumber {
		return nil
	}
	return value.Mul(value, big.NewRat(scales[strings.ToLower(match[2])], 1))
}

// Number reads 0.5, 1e6 or 2.5k.
func Number(text string) (float64, error) {
	text = strings.TrimSpace(text)
	if value := parseRational(text); value != nil && strings.HasSuffix(text, "m") {
		return 0, errors.New("m could be milli or million: write M for a million, or a fraction such as 0.5")
	} else if value != nil {
		nearest, _ := value.Float64()
		return nearest, nil
	}
	digits, fraction := digitsOf(text), strings.Replace(text, ",", ".", 1)
	switch grouped, hasComma := thousands.MatchString(text), decimalComma.MatchString(text); {
	case grouped && hasComma:
		return 0, fmt.Errorf("its comma is ambiguous: write %s or %s", digits, fraction)
	case grouped:
		return 0, fmt.Errorf("write %s, with no separators", digits)
	case hasComma:
		return 0, fmt.Errorf("write %s, with a point", fraction)
	}
	return 0, errors.New("write a number, as in 0.5, 2000 or 10k")
}

// Count reads a whole number, such as 500, 10k or 1.5M.
func Count(text string) (int, error) {
	text = strings.TrimSpace(text)
	switch value := parseRational(text); {
	case thousands.MatchString(text) || dottedThousands.MatchString(text):
		return 0, fmt.Errorf("write %s, with no separators", digitsOf(text))
	case value == nil || !value.IsInt():
		return 0, errors.New("write a whole number, as in 500 or 10k")
	case !value.Num().IsInt64():
		return 0, errors.New("it is too large")
	default:
		return int(value.Num().Int64()), nil
	}
}

// Counts reads a list, between commas or spaces. So 100,500 is two counts, and
// 10,000 is refused, since it cannot have been meant as 10 and 0.
func Counts(text string) (counts []int, err error) {
	text = strings.TrimSpace(text)
	if zeroGroups.MatchString(text) {
		return nil, fmt.Errorf("a comma or a space parts the counts of a list: write %s", joinGroups(text))
	}
	for _, item := range separator.Split(text, -1) {
		if item == "" {
			continue
		}
		count, err := Count(item)
		if err != nil && item != text {
			err = fmt.Errorf("for %q, %w", item, err)
		}
		if err != nil {
			return nil, err
		}
		counts = append(counts, count)
	}
	if counts == nil {
		return nil, errors.New("write one count or more, as in 500,10k")
	}
	return counts, nil
}

// joinGroups returns a list with no separators inside its counts.
func joinGroups(text string) string {
	if thousands.MatchString(text) {
		return digitsOf(text)
	}
	return zeroGroups.ReplaceAllStringFunc(text, digitsOf)
}

func digitsOf(text string) string { return notDigit.ReplaceAllString(text, "") }

// Duration reads Go's form in any letter case, and with any spaces, as in 1m 30s.
func Duration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(spaceAtUnit.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1$2"))
	if err != nil {
		return 0, errors.New("write a number and its unit, which is ms, s, m or h, as in 300ms or 1h30m")
	}
	return duration, nil
}
