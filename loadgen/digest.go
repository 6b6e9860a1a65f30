package loadgen

import (
	"fmt"

	"github.com/headroom/headroom/internal/digest"
)

// Digests identify what the workload does, and the queues that it does it in. They leave out its sizes, and everything
// that does not change a load, such as comments.
func (w *Workload) Digests() (steps, queues string) {
	settings := *w
	settings.Description, settings.Warnings, settings.tree, settings.steps = "", nil, nil, nil
	settings.Users, settings.Nodes, settings.Workers, settings.given = nil, nil, nil, nil
	words := []string{fmt.Sprint(settings)}

	names := map[*action]string{}
	for name, a := range actions {
		names[a] = name
	}
	for _, s := range w.steps {
		words = append(words, fmt.Sprintln(s.name, s.weight))
		for _, a := range s.actions {
			words = append(words, names[a])
		}
	}
	return digest.Of(words), digest.Of(w.tree)
}
