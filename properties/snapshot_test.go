package properties

import (
	"testing"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/concurrent"
	"github.com/headroom/headroom/plugins/sharded"
	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/script"
)

// A concurrent map's size is a sum of counters, which can be negative while users come and go. A snapshot that
// sized its slice by it would panic.
func TestSnapshotsSurviveUsersComingAndGoing(t *testing.T) {
	burst := script.Step{Kind: script.Burst, Repeat: 50_000, Workers: [][]op.Op{{{Code: op.Users}}, {{Code: op.Users}}}}
	for _, user := range []string{"a", "b", "c"} {
		burst.Workers = append(burst.Workers, []op.Op{{Code: op.Submit, Name: user}, {Code: op.Finish, Name: user}})
	}
	s := &script.Script{Setup: replay.Setup{Queues: []capacity.Queue{{}}}, Steps: []script.Step{burst}}
	for name, open := range map[string]opener{
		"concurrent": func(c capacity.Clock) (capacity.Implementation, error) {
			return concurrent.Open(c, concurrent.DefaultOptions())
		},
		"sharded": func(c capacity.Clock) (capacity.Implementation, error) {
			return sharded.Open(c, sharded.DefaultOptions())
		},
	} {
		host, err := replay.NewHost(name, open)
		if err == nil {
			err = (&engine.Playback{Context: t.Context(), Subject: host, Script: s, Patience: time.Second}).Run()
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
