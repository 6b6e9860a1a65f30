package results

import (
	"fmt"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Histogram holds latencies in nanoseconds, in HdrHistogram's compressed V2 form. It stays packed in memory, because
// that makes it a hundred times smaller.
type Histogram string

// PackHistogram encodes h.
func PackHistogram(h *hdrhistogram.Histogram) (Histogram, error) {
	packed, err := h.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
	return Histogram(packed), err
}

func (h Histogram) unpack() (*hdrhistogram.Histogram, error) {
	unpacked, err := hdrhistogram.Decode([]byte(h))
	if err != nil {
		return nil, fmt.Errorf("a histogram is damaged: %w", err)
	}
	return unpacked, nil
}

// AllSteps stands for every kind of step in [Series.Latency].
const AllSteps = -1

// Latency merges the sampled latencies of one kind of step over all trials. It
// is nil if there are none.
func (s *Series) Latency(kind int) (merged *hdrhistogram.Histogram) {
	for _, trial := range s.allTrials() {
		for k, packed := range trial.Latencies {
			if k != kind && kind != AllSteps {
				continue
			}
			switch h, err := packed.unpack(); {
			// An error can be skipped here, because Load refuses a run with a damaged histogram.
			case err != nil || h.TotalCount() == 0:
			case merged == nil:
				merged = h
			default:
				merged.Merge(h)
			}
		}
	}
	return merged
}

// Tail estimates a percentile of a step's latency from each trial by itself. In a
// merged histogram, one trial in which the machine stalled would make the whole tail.
func (s *Series) Tail(percentile float64) Estimate {
	var tails []float64
	for _, trial := range s.allTrials() {
		alone := Series{Trials: []Trial{trial}}
		if latency := alone.Latency(AllSteps); latency != nil {
			tails = append(tails, float64(latency.ValueAtQuantile(percentile)))
		}
	}
	return estimate(tails)
}
