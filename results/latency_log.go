package results

import (
	"bytes"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// latencyLogs writes the histogram logs of a cell's series. A log is written again after every trial, and its lines
// are costly to encode, so the lines of each trial are cached.
type latencyLogs struct {
	// cell is the number of the cell whose lines are cached.
	cell  int
	lines map[loggedTrial][]byte
}

type loggedTrial struct {
	plugin  int
	started time.Time
}

func newLatencyLogs(cell *Cell) *latencyLogs {
	return &latencyLogs{cell: cell.Number, lines: map[loggedTrial][]byte{}}
}

// of returns a plugin's log. Each trial has one interval for each kind of step, tagged with the kind. Their sum
// comes before them with no tag, because HdrHistogram's tools read the untagged intervals by default.
func (l *latencyLogs) of(cell *Cell, plugin int) ([]byte, error) {
	var log bytes.Buffer
	writer := hdrhistogram.NewHistogramLogWriter(&log)
	// Writes to a Buffer cannot fail.
	_, _, _ = writer.OutputLogFormatVersion(), writer.OutputComment("latencies in nanoseconds"), writer.OutputLegend()
	for _, trial := range cell.Series[plugin].allTrials() {
		key := loggedTrial{plugin, trial.Started}
		if _, known := l.lines[key]; !known {
			lines, err := cell.logLines(trial)
			if err != nil {
				return nil, err
			}
			l.lines[key] = lines
		}
		log.Write(l.lines[key])
	}
	return log.Bytes(), nil
}

func (c *Cell) logLines(trial Trial) ([]byte, error) {
	intervals, err := c.intervals(trial)
	if err != nil {
		return nil, err
	}
	var lines bytes.Buffer
	writer := hdrhistogram.NewHistogramLogWriter(&lines)
	for _, h := range intervals {
		h.SetStartTimeMs(trial.Started.UnixMilli())
		h.SetEndTimeMs(trial.Started.Add(trial.Elapsed).UnixMilli())
		if err := writer.OutputIntervalHistogram(h); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

func (c *Cell) intervals(trial Trial) (intervals []*hdrhistogram.Histogram, err error) {
	for kind, packed := range trial.Latencies {
		h, err := packed.unpack()
		if err != nil {
			return nil, err
		}
		if kind == 0 {
			total := hdrhistogram.New(h.LowestTrackableValue(), h.HighestTrackableValue(), int(h.SignificantFigures()))
			intervals = append(intervals, total)
		}
		intervals[0].Merge(h)
		h.SetTag(c.Steps[kind])
		intervals = append(intervals, h)
	}
	return intervals, nil
}
