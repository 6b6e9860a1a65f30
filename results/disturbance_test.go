package results

import (
	"strings"
	"testing"
	"time"
)

func TestDisturbances(t *testing.T) {
	const planned = 400 * time.Millisecond
	for name, c := range map[string]struct {
		workers int
		trial   Trial
		rate    float64
		quota   float64
		want    string
	}{
		"an idle machine":               {workers: 1, trial: Trial{Elapsed: planned + 20*time.Millisecond, CPU: planned}},
		"a starved worker":              {workers: 1, trial: Trial{Elapsed: planned, CPU: planned * 8 / 100}, want: "p had 8% of a core"},
		"a paced worker sleeps":         {workers: 1, trial: Trial{Elapsed: planned, CPU: planned * 8 / 100}, rate: 10},
		"all of a small quota":          {workers: 1, trial: Trial{Elapsed: planned, CPU: planned / 2}, quota: 0.5},
		"a core that the quota forbids": {workers: 64, trial: Trial{Elapsed: planned, CPU: planned, Taken: 1}, quota: 1},
		"an overrun":                    {workers: 1, trial: Trial{Elapsed: 3400 * time.Millisecond, CPU: 3 * time.Second}, want: "a trial of 400ms took 3.40s"},
		"the second core is taken":      {workers: 64, trial: Trial{Elapsed: planned, CPU: planned, Taken: 1}, want: "other work took 1.0 of 2 cores"},
		"a lone worker needs only one":  {workers: 1, trial: Trial{Elapsed: planned, CPU: planned, Taken: 1}},
	} {
		c.trial.Procs = 2
		run := &Run{
			Method: Method{Duration: planned, Rate: c.rate}, Machines: []Machine{{Cores: 2, Quota: c.quota}}, Plugins: []Plugin{{Label: "p"}},
			Cells: []Cell{{Workers: c.workers, Series: []Series{{Trials: []Trial{c.trial}}}}},
		}
		if got := strings.Join(run.Disturbances(), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
