package properties

import (
	"strings"
	"time"

	"github.com/headroom/headroom/properties/internal/engine"
	"github.com/headroom/headroom/properties/internal/generate"
	"github.com/headroom/headroom/properties/internal/script"
)

var _ = engine.Declare(&engine.Guarantee{
	Name:      "clean-close",
	Statement: "closing leaves no goroutine",
	Rank:      200,
	Lacking:   engine.NeedsInspecting,
	Searches:  engine.Searches{generate.Closing},
	Fault:     "leaked-goroutine",
	Takes:     engine.Steps{script.Close: closeAndLook},
})

// A goroutine may take a moment to end after it is told to. So the judge looks up to lingerLooks times, spread over
// the playback's patience.
const lingerLooks = 50

func closeAndLook(j engine.Judge, _ script.Step) error {
	if err := j.Subject.Close(j.Context); err != nil {
		return err
	}
	var left []string
	for range lingerLooks {
		inspection, err := j.Subject.Inspect(j.Context)
		if err != nil {
			return err
		}
		left = inspection.Goroutines
		if len(left) == 0 {
			break
		}
		time.Sleep(j.Patience / lingerLooks)
	}
	if j.Fails(len(left) == 0) {
		actual := "some still there, in " + engine.Count(len(left), "place")
		j.Violate("the goroutines after closing", "none", actual).Dump = strings.Join(left, "\n\n")
	}
	return nil
}
