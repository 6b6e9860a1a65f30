//go:build upstream

// Package upstream_test runs Hadoop's own tests of its scheduler, from its published test jars, with the jar on.
package upstream_test

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var schedulerTest = regexp.MustCompile(`^org/apache/hadoop/yarn/server/resourcemanager/(` +
	`(scheduler|monitor)/capacity/(\w+/)*Test\w+|scheduler/constraint/TestPlacementProcessor|` +
	`scheduler/activities/TestActivitiesManager|` +
	`scheduler/Test(AbstractYarnScheduler|SchedulerHealth|SchedulingWithAllocationRequestId)|` +
	`Test(ApplicationMasterServiceCapacity|CapacitySchedulerMetrics|NodeBlacklistingOnAMFailures|` +
	`OpportunisticContainerAllocatorAMService|RMHAForAsyncScheduler|WorkPreservingRMRestart))\.class$`)

// Some of the tests listen on every address and look up hosts such as h1, so they get a network of only loopback.
var isolated = []string{
	"unshare", "--map-root-user", "--net", "--uts", "sh", "-c", `hostname localhost && ip link set lo up && exec "$@"`, "sh",
}

// A test that depends on timing can fail by chance, on either side.
// One in Hadoop 3.5.0 does so in a quarter of its runs, or more on a busy machine.
const (
	retries            = 2
	retriesBeforeBlame = 20
)

func TestNoTestThatPassesOnStockFailsWithTheJar(t *testing.T) {
	for _, version := range strings.Fields(cmp.Or(os.Getenv("RELEASES"), "3.5.0")) {
		t.Run(version, func(t *testing.T) {
			r := fetch(t, version)
			t.Parallel()
			var passed, alsoOnStock, walks atomic.Int64
			t.Cleanup(func() {
				t.Logf("%d tests passed with the jar, which made %d walks, and %d fail on stock too",
					passed.Load(), walks.Load(), alsoOnStock.Load())
				if passed.Load() == 0 || walks.Load() == 0 {
					t.Error("no test used the jar")
				}
				if alsoOnStock.Load() > passed.Load()/10 {
					t.Error("so many fail on stock that the tests must lack something")
				}
			})
			for _, class := range r.testClasses(t) {
				t.Run(class[strings.LastIndex(class, ".")+1:], func(t *testing.T) {
					t.Parallel()
					first := r.run(t, "jar", "--select-class="+class)
					failures := r.confirm(t, "jar", class, first.failures, retries)
					onStock := r.confirm(t, "stock", class, failures, retries)
					for name, failure := range onStock {
						t.Logf("%s fails on stock too: %.200s", name, failure)
						delete(failures, name)
					}
					failures = r.confirm(t, "jar", class, failures, retriesBeforeBlame)
					for name, failure := range failures {
						t.Errorf("%s passes on stock, and fails with the jar: %.3000s", name, failure)
					}
					passed.Add(int64(first.tests - len(failures) - len(onStock)))
					alsoOnStock.Add(int64(len(onStock)))
					walks.Add(first.walks)
				})
			}
		})
	}
}

type release struct{ version, folder, jar string }

func fetch(t *testing.T, version string) release {
	t.Helper()
	maven := exec.CommandContext(t.Context(), "mvn", "-B", "-q", "-Dhadoop.version="+version, "package")
	if output, err := maven.CombinedOutput(); err != nil {
		t.Fatalf("mvn: %v\n%s", err, output)
	}
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	jar := "headroom-yarn.jar"
	if strings.HasPrefix(version, "3.3.") {
		jar = "headroom-yarn-3.3.jar"
	}
	return release{version, filepath.Join(here, "target", version), filepath.Join(here, "..", "..", "bin", jar)}
}

func (r release) library(name string) string { return filepath.Join(r.folder, "dependency", name) }

func (r release) testJar() string {
	return r.library("hadoop-yarn-server-resourcemanager-" + r.version + "-tests.jar")
}

func (r release) testClasses(t *testing.T) (classes []string) {
	t.Helper()
	jar, err := zip.OpenReader(r.testJar())
	if err != nil {
		t.Fatal(err)
	}
	defer jar.Close()
	for _, file := range jar.File {
		if schedulerTest.MatchString(file.Name) {
			classes = append(classes, strings.ReplaceAll(strings.TrimSuffix(file.Name, ".class"), "/", "."))
		}
	}
	slices.Sort(classes)
	return classes
}

// confirm runs the methods of some failures again on one side, and returns those that never pass.
func (r release) confirm(t *testing.T, side, class string, failures map[string]string, times int) map[string]string {
	t.Helper()
	left := maps.Clone(failures)
	for attempt := 0; attempt < times && len(left) > 0; attempt++ {
		var methods []string
		for name := range left {
			methods = append(methods, regexp.QuoteMeta(regexp.MustCompile(`^\w*`).FindString(name)))
		}
		again := r.run(t, side, "--select-class="+class, "--include-methodname=.*#("+strings.Join(methods, "|")+")")
		maps.DeleteFunc(left, func(name, _ string) bool { return again.passes[name] })
	}
	return left
}

type outcome struct {
	tests    int
	passes   map[string]bool
	failures map[string]string // It is keyed by the test's name.
	walks    int64
}

// run has a JVM of its own for one class, since Hadoop keeps much in static fields.
func (r release) run(t *testing.T, side string, selection ...string) outcome {
	t.Helper()
	folder := t.TempDir()
	launcher, _ := filepath.Glob(r.library("junit-platform-console-standalone-*.jar")) // The pattern is well formed.
	asm, _ := filepath.Glob(r.library("asm-9*.jar"))
	classPath := slices.Concat(launcher, asm, []string{
		filepath.Join(r.folder, "classes"), filepath.Join(r.folder, "settings"), r.testJar(), r.library("*"), r.jar,
	})
	java := []string{
		cmp.Or(os.Getenv("TEST_JAVA"), "java"), "-ea", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-javaagent:" + filepath.Join(r.folder, "agent.jar") + "=" + side, "-cp", strings.Join(classPath, ":"),
		"-Djava.io.tmpdir=" + folder, "-Dtest.build.data=" + folder,
		"-Djava.security.krb5.conf=" + filepath.Join(r.folder, "settings", "krb5.conf"),
		"-XX:+IgnoreUnrecognizedVMOptions", // Java 8 has no modules.
	}
	for _, opened := range strings.Fields("java.io java.lang java.lang.reflect java.math java.net java.text java.util " +
		"java.util.concurrent java.util.zip sun.security.util sun.security.x509") {
		java = append(java, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	console := []string{
		"org.junit.platform.console.ConsoleLauncher", "execute", "--details=none", "--include-classname=.*",
		"--config=junit.jupiter.execution.timeout.default=3m", "--reports-dir=" + folder,
	}
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, isolated[0], slices.Concat(isolated[1:], java, console, selection)...)
	command.Dir = folder
	output, err := command.CombinedOutput() // A failure shows in the reports.
	counted := regexp.MustCompile(`walks of the jar: (\d+)`).FindSubmatch(output)
	reports, _ := filepath.Glob(filepath.Join(folder, "TEST-*.xml"))
	if counted == nil || len(reports) == 0 {
		t.Fatalf("the JVM of the %s side did not finish: %v\n%s", side, err, output[max(0, len(output)-3000):])
	}
	result := readReports(t, reports)
	result.walks, _ = strconv.ParseInt(string(counted[1]), 10, 64) // The match is all digits.
	return result
}

func readReports(t *testing.T, paths []string) outcome {
	t.Helper()
	result := outcome{passes: map[string]bool{}, failures: map[string]string{}}
	for _, path := range paths {
		var suite struct {
			Cases []struct {
				Name    string    `xml:"name,attr"`
				Skipped *struct{} `xml:"skipped"`
				Failure string    `xml:"failure"`
				Error   string    `xml:"error"`
			} `xml:"testcase"`
		}
		data, err := os.ReadFile(path)
		if err = cmp.Or(err, xml.Unmarshal(data, &suite)); err != nil {
			t.Fatal(err)
		}
		for _, test := range suite.Cases {
			switch {
			case test.Skipped != nil:
				continue
			case test.Failure+test.Error != "":
				result.failures[test.Name] = test.Failure + test.Error
			default:
				result.passes[test.Name] = true
			}
			result.tests++
		}
	}
	return result
}
