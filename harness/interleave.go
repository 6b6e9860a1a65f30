package harness

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/headroom/headroom/harness/internal/instrument"
	"github.com/headroom/headroom/harness/internal/scratch"
)

// InterleaveBudget is how long interleavings are explored unless the user says otherwise.
const InterleaveBudget = 20 * time.Second

// Instrument builds a Go plugin for a check under controlled interleavings. The
// text is the folder of its main package, with any label and options as for [Find].
// Remove deletes the program.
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
	if exists(plugin) { // a folder may have a colon in its name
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
	spec.path, spec.sources = program.Path, program.Sources
	return spec, work.Remove, nil
}
