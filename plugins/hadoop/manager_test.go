//go:build hadoop

package hadoop_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/internal/op"
	"github.com/headroom/headroom/internal/testbin"
	"github.com/headroom/headroom/loadgen/replay"
	"github.com/headroom/headroom/plugins/sdk/protocol"
)

const (
	stockManager  = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager"
	runningTotals = "io.github.headroom.headroom.yarn.RunningTotalsUsersManager"
)

// managers compiles testdata/managers, and returns the folder of its classes.
func managers(t *testing.T) string {
	t.Helper()
	classes := t.TempDir()
	sources, _ := filepath.Glob("testdata/managers/org/example/*.java")
	flags := []string{"-Xlint:all,-path", "-Werror", "-proc:none", "-d", classes, "-cp", testbin.Dir(t) + "/hadoop/*"}
	output(t, "javac", append(flags, sources...)...)
	return classes
}

// patched returns a folder with one jar. That has Hadoop's UsersManager, calling
// another method in place of one. The two names must be equally long.
func patched(t *testing.T, method, replacement string) string {
	t.Helper()
	jars, _ := filepath.Glob(testbin.Dir(t) + "/hadoop/hadoop-yarn-server-resourcemanager-*.jar")
	stock, err := zip.OpenReader(jars[0])
	must(t, err)
	defer stock.Close()
	name := strings.ReplaceAll(stockManager, ".", "/") + ".class"
	class, err := fs.ReadFile(stock, name)
	must(t, err)

	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	entry, err := archive.Create(name)
	must(t, err)
	_, err = entry.Write(bytes.ReplaceAll(class, []byte(method), []byte(replacement)))
	folder := t.TempDir()
	must(t, errors.Join(err, archive.Close(), os.WriteFile(filepath.Join(folder, "patch.jar"), jar.Bytes(), 0o600)))
	return folder
}

func TestAPatchedManagerTakesThePlaceOfHadoops(t *testing.T) {
	t.Parallel()
	p := start(t, ":classpath="+patched(t, "incUsed", "decUsed"))
	ops := []op.Op{{Code: op.Allocate, Name: "a", Amount: containers(3)}, {Code: op.Users}}
	results := play(t, p, replay.Setup{Queues: []capacity.Queue{queueOf(100, 10)}}, ops)
	if got := results[1].Users[0].Used[""]; got != containers(-3) {
		t.Errorf("the user holds %v, as if the patch were not there", got)
	}
}

func TestASubclassIsCheckedAndItsLockIsNamed(t *testing.T) {
	t.Parallel()
	plugin := "hadoop:manager=" + runningTotals + ":classpath=" + testbin.Dir(t) + "/headroom-yarn.jar"
	headroom(t, 0, "check --cases ../../capacity/testdata/user-limits.jsonl --plugins "+plugin+":refresh=force", `cases +held`)
	headroom(t, 0, "profile --workload heartbeat --trials 1 --plugins "+plugin,
		`lock wait .* RunningTotalsUsersManager\.\w+ +yarn/RunningTotalsUsersManager\.java:\d+`)
}

func TestAnAdapterIsSimulatedOnTheVirtualClock(t *testing.T) {
	t.Parallel()
	printed := headroom(t, 0, "simulate --trace ../java/testdata/lone-user.json --config ../java/testdata/queues.txt --json"+
		" --plugins locking,hadoop,hadoop:deadline=1s:manager=org.example.Cached:classpath="+managers(t))
	wrong := regexp.MustCompile(`"wrong_refusals": *(\d+)`).FindAllStringSubmatch(printed, -1)
	if len(wrong) != 3 || wrong[1][1] != "0" || wrong[2][1] == "0" {
		t.Errorf("want wrong refusals of the cached limits alone: %q", wrong)
	}
}

func TestAManagerThatIsMissingOrDoesNotFitIsNamed(t *testing.T) {
	t.Parallel()
	classes := ":classpath=" + managers(t)
	for _, c := range []struct{ options, want string }{
		{":manager=org.example.Absent", "org.example.Absent is not found"},
		{":manager=org.example.Absent" + classes, "org.example.Absent is not in the classpath"},
		{classes, stockManager + " is not in the classpath"},
		{":manager=org.example.Misfits$NoManager" + classes, "Misfits$NoManager does not fit: it neither extends"},
		{":manager=org.example.Misfits$OtherConstructor" + classes, "does not fit: it has no constructor that takes (Queue"},
		{":classpath=" + patched(t, "incUsed", "notHere"), stockManager + " does not fit: java.lang.NoSuchMethodError"},
		{":classpath=absent.jar", "absent.jar is not there"},
		{":classpath=known.yaml", "known.yaml cannot be read as a jar"},
	} {
		_, err := try(t, c.options)
		if _, usage := errors.AsType[*protocol.OptionError](err); !usage || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.options, err, c.want)
		}
	}
}
