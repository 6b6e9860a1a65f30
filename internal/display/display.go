// Package display formats numbers, and makes untrusted text safe to print.
package display

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/perf/benchunit"
)

// Count writes 12345 as "12,345".
func Count[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// Plural writes "1 worker" or "1,000 workers".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Figure writes x to three significant digits, with no exponent.
func Figure(x float64) string {
	switch rounded := threeDigits(x); {
	case rounded == 0 || math.IsInf(x, 0) || math.IsNaN(x):
		return fmt.Sprint(rounded)
	case math.Abs(rounded) >= 100:
		return Count(int64(rounded))
	default:
		return strconv.FormatFloat(rounded, 'f', 2-int(math.Floor(math.Log10(math.Abs(rounded)))), 64)
	}
}

func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return rounded
}

// Rate writes 12345678 as "12.3M".
func Rate(x float64) string {
	scale := scaleOf(x)
	return Figure(x/scale.Factor) + scale.Prefix
}

// Nanoseconds writes 12345 as "12.3µs".
func Nanoseconds(x float64) string {
	scale := scaleOf(min(x, 1e9))
	return Figure(x/scale.Factor) + map[string]string{"": "ns", "k": "µs", "M": "ms", "G": "s"}[scale.Prefix]
}

// scaleOf chooses the prefix that suits x once it is rounded. A value below 1 gets no prefix.
func scaleOf(x float64) benchunit.Scaler {
	if !(math.Abs(x) >= 1) {
		return benchunit.NoOpScaler
	}
	return benchunit.CommonScale([]float64{threeDigits(x)}, benchunit.Decimal)
}

// Text replaces the control characters that a terminal would obey, except line feeds and tabs.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
