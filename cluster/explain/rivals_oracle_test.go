//go:build hadoop

package explain

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// In a real ResourceManager bob gets nothing though there is room, and gets a container with the advised change.
func TestHadoopServesWhoeverWaitsBehindOnceTheAdviceIsFollowed(t *testing.T) {
	h := startHadoop(t, newest)
	keys := map[string]string{}
	for key, value := range map[string]string{
		"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50", "root.a.maximum-capacity": "50",
		"maximum-am-resource-percent": "1",
	} {
		keys[settings.Prefix+key] = value
	}
	h.do(t, command{Action: "start", Settings: keys})
	h.do(t, command{Action: "node"}.of(of(40, 40)))
	containersOf := func(r reply) int { return h.do(t, command{Action: "settle", Application: r.Application}).Containers }
	ann := h.do(t, command{Action: "submit", User: "ann", Queue: "root.a"}.of(of(1, 1)))
	containersOf(ann)
	bob := h.do(t, command{Action: "submit", User: "bob", Queue: "root.a"}.of(of(1, 1)))
	containersOf(bob)
	h.do(t, command{Action: "ask", Application: ann.Application, Count: 3}.of(of(8, 1))) // The third is above the maximum.
	containersOf(ann)
	h.do(t, command{Action: "ask", Application: bob.Application, Count: 1}.of(of(1, 1)))

	before, f := containersOf(bob), findingFor(t, fetching(h.url), bob.Application, "")
	if before != 1 || f.Cause != diagnose.WaitsBehind || len(f.Changes) != 1 {
		t.Fatalf("bob has %d containers: %+v", before, f)
	}
	key, value, _ := strings.Cut(f.Changes[0], "=")
	keys[key] = value
	h.do(t, command{Action: "refresh", Settings: keys})
	if after := containersOf(bob); after != 2 {
		t.Errorf("bob has %d containers after %+v", after, f)
	}
}
