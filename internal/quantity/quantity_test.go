package quantity

import (
	"fmt"
	"strings"
	"testing"
)

// requireAll checks that each text in values is read as the given value, and that each text in advice gives an
// error with the given words.
func requireAll[T any](t *testing.T, read func(string) (T, error), values, advice map[string]string) {
	t.Helper()
	for text, want := range values {
		if got, err := read(text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q is %v, %v; want %s", text, got, err, want)
		}
	}
	for text, want := range advice {
		if got, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q is %v, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestCount(t *testing.T) {
	requireAll(t, Count, map[string]string{
		"500": "500", "10 k": "10000", "10K": "10000", "1.5M": "1500000", "1m": "1000000", "1_000": "1000",
		"1e6": "1000000", "010": "10", "-3": "-3", "4.35k": "4350", "1.234k": "1234",
	}, map[string]string{
		"10,000": "write 10000", "1.000": "write 1000", "1'500": "write 1500", "1 000 000": "write 1000000",
		"1.5": "whole number", "": "whole number", "k": "whole number", "1/2": "whole number", "10ki": "whole number",
		"1e19": "too large", "9223372036854775808": "too large",
	})
}

func TestCounts(t *testing.T) {
	requireAll(t, Counts, map[string]string{
		"100,500": "[100 500]", "1, 2 ,3,": "[1 2 3]", "1 64": "[1 64]", "1k,10k": "[1000 10000]", "1,\u00a02": "[1 2]",
	}, map[string]string{
		"10,000": "write 10000", "1,500,000": "write 1500000", "100,1,000": "write 100,1000", "10 000": "write 10000",
		"1,000,000,5,000": "write 1000000,5000", "5,1,000,000": "write 5,1000000", "1\u202f500": "write 1500",
		"1,x": `for "x"`, ",": "one count or more",
	})
}

func TestNumber(t *testing.T) {
	requireAll(t, Number, map[string]string{
		"0.1": "0.1", ".5": "0.5", "2.5k": "2500", "1e-006": "1e-06", "2M": "2e+06", "1.000": "1",
	}, map[string]string{
		"10,000": "10000 or 10.000", "1,000,000": "write 1000000", "0,5": "write 0.5", "500m": "milli or million",
		"NaN": "write a number", "inf": "write a number",
	})
}

func TestDuration(t *testing.T) {
	requireAll(t, Duration, map[string]string{
		"300ms": "300ms", "10 S": "10s", "1m 30s": "1m30s", "0": "0s", "-1s": "-1s",
	}, map[string]string{"5": "its unit", "1 5s": "its unit", "10min": "ms, s, m or h"})
}
