package harness

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/headroom/headroom/harness/internal/instrument"
	"github.com/headroom/headroom/harness/internal/scratch"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/schedule"
	"github.com/headroom/headroom/loadgen/replay"
)

// Instrument builds a Go plugin for a check under controlled interleavings. The
// text is the folder of its main package, with any label and options as for [Find].
// The source must stay as it is until remove is called, which deletes the programs.
func Instrument(ctx context.Context, text string) (spec Spec, remove func(), err error) {
	exists := func(folder string) bool {
		_, err := os.Stat(folder)
		return err == nil
	}
	label, plugin, err := cutLabel(text, func(folder string) bool { return exists(folder) || exists(text) })
	if err != nil {
		return Spec{}, nil, err
	}
	parts := strings.Split(plugin, ":")
	// A folder may have a colon in its name, and the colon then begins no option.
	if exists(plugin) {
		parts = []string{plugin}
	}
	spec = named(label, plugin)
	if spec.options, err = parseOptions(text, parts[1:]); err != nil {
		return Spec{}, nil, err
	}
	work, err := scratch.New()
	if err != nil {
		return Spec{}, nil, err
	}
	program, err := instrument.Build(ctx, parts[0], work.Path)
	if err != nil {
		work.Remove()
		return Spec{}, nil, cmp.Or(ctx.Err(), err)
	}
	spec.path, spec.sources, spec.sites = program.Path, program.Sources, program.Sites
	spec.buildAsItIs = sync.OnceValues(func() (string, error) { return instrument.BuildAsItIs(ctx, parts[0], work.Path) })
	return spec, work.Remove, nil
}

// Explore runs a search of controlled interleavings. The plugin must come from [Instrument].
func (p *Plugin) Explore(ctx context.Context, setup replay.Setup, e op.Exploration) (explored op.Explored, err error) {
	// The plugin itself reports code that is stuck, so the harness can wait long for a plugin that is still at work.
	due := time.Duration(e.Operations()) * perItem
	wait := patience{due: due, most: longestOverdue, isAlive: p.process.isWorking}
	err = p.await(ctx, wait, func(ctx context.Context) error {
		explored, err = p.client.Explore(ctx, setup, e)
		return err
	})
	return explored, err
}

// Sites returns the locks, atomics and channel operations of a plugin from [Instrument].
func (p *Plugin) Sites() []schedule.Site { return p.spec.sites }

// StartAsItIs starts a build of the same source that has no stand-ins. The first call makes that build.
func (p *Plugin) StartAsItIs(ctx context.Context) (subject replay.Subject, stop func(), err error) {
	spec := p.spec
	if spec.buildAsItIs == nil {
		return nil, nil, errors.New("it was not built for controlled interleavings")
	}
	if spec.path, err = spec.buildAsItIs(); err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	return spec.Start(ctx)
}
