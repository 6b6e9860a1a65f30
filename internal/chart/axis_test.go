package chart

import (
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/headroom/headroom/internal/display"
)

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{Log: true, Format: display.Rate}, []float64{1e6, 2e7}, "1M 2M 5M 10M 20M"},
		{Axis{Log: true, Format: display.Nanoseconds}, []float64{0, 90, 2e6}, "100ns 1µs 10µs 100µs 1ms"},
		{Axis{Log: true, Format: display.Figure}, []float64{1, 2.6}, "1 1.5 2 2.5"},
		{Axis{Log: true, Ticks: []float64{1, 63, 64}}, nil, "1 63"},
		{Axis{}, []float64{0.3}, "0 0.1 0.2 0.3"},
		{Axis{}, []float64{0}, "0 0.2 0.4 0.6 0.8 1"},
	} {
		p := plot.New()
		c.axis.fit(&p.X, c.values)
		var labels []string
		for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("the ticks for %v are %q, want %q", c.values, got, c.want)
		}
	}
}
