package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/loadgen/replay"
)

// Describe explains a fault in a few lines, with the end of the plugin's stderr or the top of its stacks.
func Describe(fault *replay.Fault) string {
	const shown = 12
	lines := strings.Split(strings.TrimSpace(fault.Dump), "\n")
	switch headline := slices.IndexFunc(lines, runtimeHeadline.MatchString); {
	case fault.Dump == "":
		return fault.Error()
	case fault.Kind == replay.Deadlock || fault.Kind == replay.Stall:
		lines = strings.Split(replay.WorkerStacks(fault.Dump)[0], "\n")
		lines = lines[:min(len(lines), 2*shown)]
	case fault.Kind == replay.Panic || fault.Kind == replay.DataRace:
		lines = lines[:min(len(lines), 2*shown)]
	case headline >= 0 && headline < len(lines)-2*shown:
		lines = slices.Concat([]string{"its stderr:"}, lines[headline:headline+shown], []string{"…"},
			lines[len(lines)-shown/2:])
	default:
		lines = slices.Concat([]string{"the end of its stderr:"}, lines[max(len(lines)-2*shown, 0):])
	}
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%.200s", line)
	}
	return fault.Error() + "\n" + strings.Join(lines, "\n")
}

var runtimeHeadline = regexp.MustCompile(`^(panic|fatal error): `)
