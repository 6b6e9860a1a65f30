package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
)

func TestPublicConfigurations(t *testing.T) {
	const folder = "../../../shared/inputs/configs"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public inputs are absent")
	}
	const lone = "default 100000-100000 100 1"
	for files, want := range map[string]string{
		"hadoop-stock.xml":                    lone,
		"ambari-stack-extra-elements.xml":     lone,
		"cloudera-template-embedded-xml.json": lone,
		"submarine-multi-node-placement.xml":  "dominant: " + lone,
		"ambari-blueprint-llap.json":          "default 25000-100000 100 1; llap 75000-100000 100 1",
		"dynoyarn-mulp2-drc.xml":              "dominant: default 50000-50000 2 2; marathon 50000-50000 2 1",
		"hadoop-doc-node-labels-keyvalue.txt": "engineering 33000-100000 100 1; marketing 34000-100000 100 1; sales 33000-100000 100 1",
		"hadoop-sls-three-queues.xml":         "sls_queue_1 25000-100000 100 1; sls_queue_2 25000-100000 100 1; sls_queue_3 50000-100000 100 1",
		"sequenceiq-last-duplicate-wins.xml":  "default 10000-100000 100 1; highPriority 69999-100000 100 1; lowPriority 20000-100000 100 1",
		"ambari-rest-two-level-mulp20.json": "Support.Training 6000-60000 100 1; Support.Services 24000-100000 20 1; Marketing.Sales 7000-32000 20 1; " +
			"Marketing.Advertising 3000-16000 100 1; Engineering.Development 12000-100000 100 1; Engineering.QE 48000-89999 100 1",
		"emr-cloudformation-labels-mulp.yaml": "dominant: default 10000-40000 5 4; adhoc 30000-89999 10 3; " +
			"analytics.data_engineering 30000-75999 100 1; analytics.data_science 30000-90249 100 1",
		"submarine-absolute-gpu-duplicate-key.xml":          "dominant: default 50000-100000 100 2; dev 50000-100000 100 1",
		"hadoop-stock.xml emr-classification-drc-only.json": "dominant: " + lone,

		"emr-classification-drc-only.json":           "error: root.queues is not set",
		"hadoop-doc-auto-queue-weights-fragment.xml": "error: several root elements",
		"hadoop-invalid-padded-names.xml":            "error: root.default.auto-create-child-queue.enabled is true, and so is its parent's",
		"rm-scheduler-conf-labels-auto-queues.json":  `error: root.production.queues has capacities that sum to 80 for the label "gpu"`,
	} {
		paths := strings.Fields(files)
		for i := range paths {
			paths[i] = filepath.Join(folder, paths[i])
		}
		tree, _, err := Load(new(capacity.Types), paths...)
		expect(t, files, tree, err, want)
	}
}
