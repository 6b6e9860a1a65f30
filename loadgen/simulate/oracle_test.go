//go:build hadoop

// This test plays traces on the real Capacity Scheduler too: run it with "make test-hadoop".
package simulate_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"testing"
)

var (
	traces     = flag.Int("traces", 20, "how many generated traces to play in Hadoop")
	firstTrace = flag.Int("first-trace", 0, "the seed of the first")
	record     = flag.Bool("record", false, "rewrite "+recordedOutcomes)
)

func TestNineTracesInTenEndAsInHadoop(t *testing.T) {
	var lines, log bytes.Buffer
	for seed := *firstTrace; seed < *firstTrace+*traces; seed++ {
		if err := json.NewEncoder(&lines).Encode(generateTrace(seed)); err != nil {
			t.Fatal(err)
		}
	}
	java := exec.CommandContext(t.Context(), "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2", // Hadoop's preemption goes through hash tables of objects.
		"-cp", "../../plugins/hadoop/target/test-classes:../../bin/hadoop/*", "io.github.headroom.headroom.hadoop.TraceOracle")
	java.Stdin, java.Stderr = &lines, &log
	output, err := java.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, log.Bytes()[max(log.Len()-4000, 0):])
	}
	expectAgreement(t, output, *firstTrace, *traces)
	if *record {
		if err := os.WriteFile(recordedOutcomes, output, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
