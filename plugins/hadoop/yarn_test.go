//go:build hadoop

package hadoop_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/testbin"
)

// quickly runs too briefly for its speeds to mean anything.
const quickly = "yarn --warmup 0s --trials 2 --duration 1ms --users 30 "

func output(t *testing.T, program string, arguments ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, arguments, err, &stderr)
	}
	return stdout
}

func TestYarnComparesEveryLoadAndStoresARun(t *testing.T) {
	t.Parallel()
	program, run := filepath.Join(testbin.Dir(t), "headroom"), filepath.Join(t.TempDir(), "run")
	var summary struct {
		Version int
		Cells   []struct {
			Load, Ordering string
			Users          int
			Variants       []struct {
				Name  string
				Speed float64 `json:"containers_per_cpu_second"`
				Ratio float64
				Same  bool `json:"same_allocations"`
			}
		}
	}
	printed := output(t, program, append(strings.Fields(quickly), "--json", "--out", run)...)
	if err := json.Unmarshal(printed, &summary); err != nil || summary.Version != 1 || len(summary.Cells) != 6 {
		t.Fatalf("want version 1 with 6 cells: %v\n%s", err, printed)
	}
	for _, cell := range summary.Cells {
		if jar := cell.Variants[1]; cell.Users != 30 || cell.Variants[0].Ratio != 1 || jar.Name != "headroom" || jar.Speed <= 0 || jar.Ratio <= 0 || !jar.Same {
			t.Errorf("a cell is %+v", cell)
		}
	}
	report := string(output(t, program, "report", run, "--format", "markdown"))
	for _, want := range []string{"| limit | fair | 30 | headroom |", "identical"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}

func TestYarnTakesTheUsersQueuesAndProfiles(t *testing.T) {
	t.Parallel()
	const recordings = "/tmp/20??_??_??_??_??_??_*" // Flight Recorder keeps its files there by default.
	before, _ := filepath.Glob(recordings)
	headroom(t, 0, quickly+"--config testdata/queues.properties --load limit,full --ordering fifo --duration 200ms --profile",
		`limit +fifo +30 +headroom .* all [\d,]+ identical`, `full +fifo +30 +headroom .* identical`,
		`users manager +tracker +queues +walk`, `limit +fifo +30 +stock +\d+% +\d+% +\d+% +[1-9]\d?% `)
	if after, _ := filepath.Glob(recordings); len(after) > len(before) {
		t.Errorf("a recording was left behind, among %q", after)
	}
}

func TestYarnGeneratesQueuesAndServiceAccounts(t *testing.T) {
	t.Parallel()
	headroom(t, 0, quickly+"--apps 3 --queues 20,4x5 --nodes 100 --load limit --ordering fifo",
		`30 +3 +20 +100 +headroom .* identical`, `30 +3 +4x5 +100 +headroom .* identical`)
}

func TestYarnDoesNotCallAsynchronousRunsIdentical(t *testing.T) {
	t.Parallel()
	headroom(t, 0, quickly+"--async --load room --ordering fifo", `headroom .* not compared`, `containers/s`)
}

func TestYarnRunsASchedulerOfTheUsers(t *testing.T) {
	t.Parallel()
	classes := t.TempDir()
	jar := filepath.Join(t.TempDir(), "mine.jar")
	libraries := filepath.Join(testbin.Dir(t), "hadoop", "*")
	output(t, "javac", "-proc:none", "-cp", libraries, "-d", classes, "testdata/variants/Forgetful.java", "testdata/variants/Crashing.java")
	output(t, "jar", "cf", jar, "-C", classes, ".")
	with := func(class, path string) string {
		return quickly + "--load limit --ordering fifo --variants stock," + class + ":classpath=" + path
	}

	headroom(t, 1, with("Forgetful", filepath.Dir(jar)), `DIFFERENT`,
		`Forgetful differs from stock on limit, fifo, 30 users, first at heartbeat 50:\n  stock allocated container_\S+ on 127.0.0.1:50\n  Forgetful `)
	headroom(t, 3, with("Crashing", jar), `a scheduler failed: java.lang.IllegalStateException: planted`)
	headroom(t, 2, with("Absent", jar), `there is no class Absent in .*mine.jar`)
	headroom(t, 2, with("java.lang.String", jar), `java.lang.String does not extend`)
	// It would otherwise measure stock against stock.
	headroom(t, 2, with("org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler", jar),
		`comes from .*hadoop-yarn-server-resourcemanager-.*give your scheduler a name of its own`)
}
