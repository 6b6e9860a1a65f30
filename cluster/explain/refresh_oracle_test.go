//go:build hadoop

package explain

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/cluster/internal/diagnose"
	"github.com/headroom/headroom/cluster/settings"
)

// keysOf parses texts of KEY=VALUE pairs with spaces between them. A key that does not start with yarn. gets the
// prefix.
func keysOf(texts ...string) map[string]string {
	keys := map[string]string{}
	for line := range strings.FieldsSeq(strings.Join(texts, " ")) {
		key, value, _ := strings.Cut(line, "=")
		if !strings.HasPrefix(key, "yarn.") {
			key = settings.Prefix + key
		}
		keys[key] = value
	}
	return keys
}

// Hadoop itself says which changes it refuses, and must accept one once the steps that come first have been taken.
func TestRefreshesAreRefusedAsHadoopRefusesThem(t *testing.T) {
	const base = "root.queues=a,c,p root.a.capacity=40 root.c.capacity=30 root.p.capacity=30 " +
		"root.p.queues=x,y root.p.x.capacity=50 root.p.y.capacity=50 " + settings.MaxMemoryKey + "=8192"
	const removeC = "root.queues=a,p root.a.capacity=70"
	changes := []struct{ since, before, change string }{
		{"2", "", removeC},
		{"2", "", removeC + " root.c.state=STOPPED"},
		{"2", "root.c.state=STOPPED", removeC},
		{"2", "", "root.queues=a,c root.a.capacity=70"},
		{"2", "", "root.c.queues=m,n root.c.m.capacity=50 root.c.n.capacity=50"},
		{"2", "", "root.a.maximum-allocation-mb=4096"},
		{"2", "root.a.maximum-allocation-mb=2048", "root.a.maximum-allocation-mb=4096"},
		{"2", "", "root.queues=a,c,p,new root.new.capacity=0 root.a.user-limit-factor=2"},
		{"3.1", "", "root.c.auto-create-child-queue.enabled=true"},
		{"3.1", "root.c.auto-create-child-queue.enabled=true", "root.c.auto-create-child-queue.enabled=false"},
	}
	releases := []string{newest}
	if *olderRefreshes {
		releases = append(releases, olderReleases...)
	}
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			h, refusals := startHadoop(t, release), 0
			for _, c := range changes {
				if c.since > release {
					continue
				}
				now, changed := keysOf(base, c.before), keysOf(base, c.before, c.change)
				h.do(t, command{Action: "start", Settings: now})
				in := overlaid(t, fetching(h.url), strings.Fields(c.change)...)
				in.States = overlaid(t, Inquiry{}, strings.Fields(base+" "+c.before)...).Configs
				findings := diagnosed(t, in).findings
				isForeseen := len(findings) > 0 && findings[0].Cause == diagnose.RefreshRefused
				if refusal := h.try(t, command{Action: "refresh", Settings: changed}).Refusal; isForeseen != (refusal != "") {
					t.Errorf("%s: Hadoop says %q, and explain %+v", c.change, refusal, findings)
				}
				if isForeseen && len(findings[0].Changes) > 0 {
					refusals++
					maps.Copy(now, keysOf(findings[0].Changes...))
					h.do(t, command{Action: "refresh", Settings: now})
					h.do(t, command{Action: "refresh", Settings: changed})
				}
			}
			if refusals < 3 {
				t.Errorf("only %d steps were confirmed", refusals)
			}
		})
	}
}

func TestUsersAreKeptOutAsHadoopKeepsThemOut(t *testing.T) {
	h := startHadoop(t, newest)
	keys := keysOf("yarn.acl.enable=true root.queues=p root.p.capacity=100 root.p.queues=a root.p.a.capacity=100",
		"root.acl_submit_applications=nobody root.acl_administer_queue=eve root.p.acl_submit_applications=cat",
		"root.p.a.acl_submit_applications=ann")
	h.do(t, command{Action: "start", Settings: keys})
	h.do(t, command{Action: "node"}.of(of(8, 8)))
	var keptOut []string
	for _, user := range []string{"ann", "bob", "cat", "eve"} {
		f := findingFor(t, submitting(overlaid(t, fetching(h.url), "yarn.acl.enable=true"), user, "root.p.a"), "new", "")
		submit := command{Action: "submit", User: user, Queue: "root.p.a"}.of(of(1, 1))
		if refusal := h.try(t, submit).Refusal; (refusal != "") != (f.Cause == diagnose.NotAllowed) {
			t.Errorf("%s: Hadoop says %q, and explain %+v", user, refusal, f)
		}
		if f.Cause == diagnose.NotAllowed {
			keptOut = append(keptOut, user)
			maps.Copy(keys, keysOf(f.Changes...))
			h.do(t, command{Action: "refresh", Settings: keys})
			h.do(t, submit)
		}
	}
	if !slices.Equal(keptOut, []string{"bob"}) {
		t.Errorf("%q were kept out", keptOut)
	}
}
