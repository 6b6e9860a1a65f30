package results

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// benchText returns the valid trials in Go's benchmark format, one a line.
func (r *Run) benchText() []byte {
	var text bytes.Buffer
	var header string
	for _, cell := range r.Cells {
		m := r.Machines[cell.Machine]
		if next := fmt.Sprintf("goos: %s\ngoarch: %s\npkg: headroom\ncpu: %s\n", m.OS, m.Arch, m.CPU); next != header {
			header = next
			text.WriteString(header)
		}
		name := "Benchmark" + camelCase(cell.Workload)
		for noun, n := range cell.sizes {
			name += fmt.Sprintf("/%ss=%d", noun, n)
		}
		for i, series := range cell.Series {
			for _, t := range series.Valid() {
				steps := float64(t.Steps)
				fmt.Fprintf(&text, "%s/plugin=%s-%d\t%d\t%.2f ns/op\t%.2f cpu-ns/op",
					name, r.Plugins[i].ID, t.Procs, t.Steps, float64(t.Elapsed)/steps, float64(t.CPU)/steps)
				if t.Allocations >= 0 {
					fmt.Fprintf(&text, "\t%.2f B/op\t%.3f allocs/op", float64(t.AllocatedBytes)/steps, float64(t.Allocations)/steps)
				}
				text.WriteByte('\n')
			}
		}
	}
	return text.Bytes()
}

func camelCase(name string) (joined string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' }) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		joined += string(letters)
	}
	return joined
}

// histogramLog has an interval for each trial and kind of step, tagged with the kind.
func (c *Cell) histogramLog(series *Series) ([]byte, error) {
	var log bytes.Buffer
	writer := hdrhistogram.NewHistogramLogWriter(&log)
	// Writes to a Buffer cannot fail.
	_, _, _ = writer.OutputLogFormatVersion(), writer.OutputComment("latencies in nanoseconds"), writer.OutputLegend()
	for _, trial := range series.Trials {
		for kind, packed := range trial.Latencies {
			h, err := packed.unpack()
			if err != nil {
				return nil, err
			}
			h.SetTag(c.Steps[kind])
			h.SetStartTimeMs(trial.Started.UnixMilli())
			h.SetEndTimeMs(trial.Started.Add(trial.Elapsed).UnixMilli())
			if err := writer.OutputIntervalHistogram(h); err != nil {
				return nil, err
			}
		}
	}
	return log.Bytes(), nil
}
