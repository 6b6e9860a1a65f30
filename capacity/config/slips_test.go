package config

import (
	"fmt"
	"strings"
	"testing"
)

const slipsBase = `~root.queues=big,small,users
~root.big.capacity=87.5
~root.small.capacity=12.5
~root.small.queues=adhoc
~root.small.adhoc.capacity=100
~root.big.minimum-user-limit-percent=25
~root.users.minimum-user-limit-percent=25
~root.small.adhoc.minimum-user-limit-percent=25
`

func TestAKeyWithNoEffectGetsTheLikelyOne(t *testing.T) {
	for key, want := range map[string]string{
		"~root.big.minimum-user-limit-precent":           "~root.big.minimum-user-limit-percent?",
		"~big.minimum-user-limit-percent":                "~root.big.minimum-user-limit-percent?",
		"~big.capacity":                                  "~root.big.capacity?",
		"~root.big.user-limit":                           "~root.big.user-limit-factor?",
		"~root.big.max-capacity":                         "~root.big.maximum-capacity?",
		"~root.big.maximum_capacity":                     "~root.big.maximum-capacity?",
		"~root.Big.user-limit-factor":                    "~root.big.user-limit-factor?",
		"~root.smal.adhoc.capacity":                      "~root.small.adhoc.capacity?",
		"~root.adhoc.user-limit-factor":                  "~root.small.adhoc.user-limit-factor?",
		"~adhoc.user-limit-factr":                        "~root.small.adhoc.user-limit-factor?",
		"~root.big.user-settings.a.b.wieght":             "~root.big.user-settings.a.b.weight?",
		"~root.big.user-setting.ann.weight":              "~root.big.user-settings.ann.weight?",
		"~resource-calculatr":                            "~resource-calculator?",
		"root.big.user-limit-factor":                     "~root.big.user-limit-factor?",
		"yarn.scheduler.capcity.root.big.capacity":       "~root.big.capacity?",
		"yarn.scheduler.root.big.capacity":               "~root.big.capacity?",
		"yarn.scheduler.minimum-allocation-MB":           "yarn.scheduler.minimum-allocation-mb?",
		"~root.gone.capacity":                            "no queues key lists root.gone, so all its keys are ignored",
		"~root.big.colour":                               "Hadoop 3.5 has no such setting",
		"~root.small.user-limit-factor":                  "set it on each leaf",
		"~root.*.user-limit-factor":                      "templates of auto-queue-creation-v2",
		"~minimum-user-limit-percent":                    "every leaf queue sets its own",
		"~root.big.leaf-queue-template.maximum-capacity": "does not create queues of that kind",

		"yarn.nodemanager.resource.memory-mb":        "",
		"yarn.scheduler.increment-allocation-mb":     "",
		"yarn.scheduler.fair.preemption":             "",
		"hadoop.proxyuser.root.hosts":                "",
		"yarn.scheduler.configuration.store.max-log": "",
	} {
		_, warnings, err := load(t, "queues.txt", slipsBase, "overlay.txt", key+"=50\nyarn.x=1")
		got, want := strings.Join(warnings, "\n"), strings.ReplaceAll(want, "~", prefix)
		if err != nil || len(warnings) != min(len(want), 1) || !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, %v; want %q", key, warnings, err, want)
		}
	}
}

func TestUnmodelledSettingsAreListedOnce(t *testing.T) {
	_, warnings, err := load(t, "queues.txt", slipsBase+
		"~root.big.acl_list_reservations=${x}\n~root.small.acl_list_reservations=*\n~node-locality-delay=40\n"+
		"~root.big.acl_submit_applications=${user.name}")
	const want = "Headroom does not model these settings of Hadoop's: acl_list_reservations, node-locality-delay"
	if err != nil || len(warnings) != 1 || warnings[0] != want {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestAnOverlaysSlipIsNotLostAmongOthers(t *testing.T) {
	base := slipsBase
	for i := range 100 {
		base += fmt.Sprintf("~root.abandoned%d.capacity=1\n", i)
	}
	_, warnings, err := load(t, "queues.txt", base, "overlay.txt", "~root.users.capacty=1")
	if err != nil || len(warnings) != 41 || !strings.Contains(warnings[0], "capacty") ||
		warnings[40] != "61 more keys have no effect" {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestOtherSpellingsOfAFile(t *testing.T) {
	const base = "~root.queues=é\n~root.é.capacity=100"
	entities := func(declarations string) string {
		return "<!DOCTYPE configuration [" + declarations + "]>" + configuration(factor("<value>&b;</value>"))
	}
	var bomb strings.Builder
	for i := range 30 {
		fmt.Fprintf(&bomb, `<!ENTITY e%d "&e%d;&e%[2]d;">`, i+1, i)
	}
	for _, c := range []struct{ name, text, want string }{
		{"a.txt", "[capacity-scheduler]\r\n~user-limit-factor=2", factor2},
		{"a.yaml", "~root.queues: [é]\n~user-limit-factor: 2", factor2},
		{"a.json", `{"~root.queues": ["é"], "~user-limit-factor": 2}`, factor2},
		{"a.yaml", "~root.é.capacity: [memory=500, vcores=1]", "é 500-100000 100 1"},
		{"a.yaml", "~root.queues: !Join [a, b]", "error: placeholder"},
		{"dataproc.json", `{"properties": {"capacity-scheduler:~user-limit-factor": "2"}}`, factor2},
		{"dataproc.txt", "capacity-scheduler:~user-limit-factor=2", factor2},
		{"docker.env", "CAPACITY-SCHEDULER.XML_~user-limit-factor=2", factor2},
		{"docker.env", "YARN_CONF_yarn_scheduler_capacity_user___limit___factor=2", factor2},
		{"compose.yaml", "environment:\n- CAPACITY-SCHEDULER.XML_~user-limit-factor=2", factor2},
		{"a.xml", `<?xml version="1.1"?>` + configuration(factor("<value>2</value>")), factor2},
		{"a.xml", entities(`<!ENTITY a "2"><!ENTITY b '&a;.0'>`), factor2},
		{"a.xml", entities(`<!ENTITY b SYSTEM "b.xml">`), "error: use xi:include"},
		{"a.xml", entities(`<!ENTITY e0 "22">` + bomb.String() + `<!ENTITY b "&e30;">`), "error: limit of 32 MiB"},
		{"a.yaml", "partitions:\n- name: default\n  queues:\n  - name: root", "error: configuration of YuniKorn"},
		{"a.xml", `<allocations><queue name="a"/></allocations>`, "error: configuration of the Fair Scheduler"},
	} {
		tree, _, err := load(t, "base.txt", base, c.name, c.text)
		expect(t, c.text, tree, err, c.want)
	}
}
