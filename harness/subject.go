package harness

import (
	"context"

	"github.com/headroom/headroom/loadgen/replay"
)

// Start runs the plugin for a caller that knows only subjects, as the checker does.
func (s Spec) Start(ctx context.Context) (subject replay.Subject, stop func(), err error) {
	plugin, err := Start(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	return plugin, plugin.Stop, nil
}
