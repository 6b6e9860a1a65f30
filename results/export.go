package results

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"
	"gonum.org/v1/gonum/floats/scalar"
)

// benchText returns the valid trials in Go's benchmark format, one a line.
func (r *Run) benchText() []byte {
	var text bytes.Buffer
	writer := benchfmt.NewWriter(&text)
	for _, cell := range r.Cells {
		m := r.Machines[cell.Machine]
		var config []benchfmt.Config
		for _, pair := range [][2]string{{"goos", m.OS}, {"goarch", m.Arch}, {"pkg", "headroom"}, {"cpu", m.CPU}} {
			config = append(config, benchfmt.Config{Key: pair[0], Value: []byte(pair[1]), File: true})
		}
		name := camelCase(cell.Workload)
		for noun, n := range cell.sizes {
			name += fmt.Sprintf("/%ss=%d", noun, n)
		}
		for i, series := range cell.Series {
			for _, t := range series.Valid() {
				// A write to a Buffer cannot fail.
				_ = writer.Write(&benchfmt.Result{
					Config: config, Name: fmt.Appendf(nil, "%s/plugin=%s-%d", name, r.Plugins[i].ID, t.Procs),
					Iters: int(t.Ops()), Values: t.benchValues(),
				})
			}
		}
	}
	return text.Bytes()
}

func (t Trial) benchValues() []benchfmt.Value {
	perOp := func(total int64, decimals int, unit string) benchfmt.Value {
		return benchfmt.Value{Value: scalar.RoundEven(float64(total)/float64(t.Ops()), decimals), Unit: unit}
	}
	values := []benchfmt.Value{perOp(int64(t.Elapsed), 2, "ns/op"), perOp(int64(t.CPU), 2, "cpu-ns/op")}
	if t.Allocations >= 0 {
		values = append(values, perOp(t.AllocatedBytes, 2, "B/op"), perOp(t.Allocations, 3, "allocs/op"))
	}
	return values
}

func camelCase(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' }) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		joined += string(letters)
	}
	return joined
}
