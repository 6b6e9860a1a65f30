// Package cores pins new processes to a core and reports how idle the cores were, both only on Linux. It also
// measures how long a cache line takes to pass between two cores.
package cores

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// tick is the unit of time in /proc/stat, whatever the kernel's own timer rate is.
	tick = 10 * time.Millisecond
	// shortestWatch is long enough that one tick more or less does not matter.
	shortestWatch = 20 * tick
)

// Watch measures the idle time of the cores that this process may use.
type Watch struct {
	began time.Time
	idle  time.Duration
}

// StartWatch returns a Watch that counts from now.
func StartWatch() Watch {
	idle, _ := idleTime()
	return Watch{time.Now(), idle}
}

// Idle returns how many cores have been idle since the start, on average. That
// is not known if the system does not tell, or the watch was too short.
func (w Watch) Idle() (cores float64, known bool) {
	idle, known := idleTime()
	elapsed := time.Since(w.began)
	return float64(idle-w.idle) / float64(elapsed), known && elapsed >= shortestWatch
}

// idleTime sums the idle time of the cores that this process may use. A sum of zero counts as unknown, because some
// sandboxes fill /proc/stat with zeros.
func idleTime() (total time.Duration, known bool) {
	// If the file cannot be read, the sum is zero and so unknown.
	text, _ := os.ReadFile("/proc/stat")
	ours := allowed()
	for line := range strings.Lines(string(text)) {
		var core int
		var user, nice, system, idle, waiting int64
		_, err := fmt.Sscanf(line, "cpu%d %d %d %d %d %d", &core, &user, &nice, &system, &idle, &waiting)
		isSum := strings.HasPrefix(line, "cpu ")
		if err == nil && !isSum && slices.Contains(ours, core) {
			total += time.Duration(idle+waiting) * tick
		}
	}
	return total, total > 0
}

// Pinnable returns the cores that may be given to Pinned. It returns nil if this process may not pin.
func Pinnable() []int {
	cores := allowed()
	if len(cores) == 0 || Pinned(cores[0], func() {}) != nil {
		return nil
	}
	return cores
}
