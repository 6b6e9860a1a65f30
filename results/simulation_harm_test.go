package results

import (
	"encoding/json"
	"testing"
)

func TestARunWithNoWorstPeriodIsJudgedOverItsWholeTrace(t *testing.T) {
	for stored, want := range map[string]float64{
		`{"seconds": 4000, "decisions": 200, "wrong_grants": 2, "wrongly_idle_cluster_seconds": 200}`: 0.05,
		`{"seconds": 4000, "decisions": 200, "wrong_grants": 50, "wrongly_idle_cluster_seconds": 1}`:  0.25,
	} {
		var m SimulationMetrics
		if err := json.Unmarshal([]byte(stored), &m); err != nil {
			t.Fatal(err)
		}
		if harm := m.Harm(); harm.Share() != want || harm.Period() != "0:00:00 to 1:06:40" {
			t.Errorf("%s: got %+v, want %v", stored, harm, want)
		}
	}
}
