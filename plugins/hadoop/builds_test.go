//go:build hadoop

package hadoop_test

import (
	"errors"
	"os"
	"os/exec"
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
	generous = ":set=planted.generous=true"
	oneCell  = quickly + "--load limit --ordering fifo --variants "
)

// builds holds folders such as a user would give to the option hadoop.
type builds struct {
	older        string // This has a release of 3.4, with all that it needs.
	branch       string // This has only the ResourceManager's jar, from testdata/builds/Rebuild.java.
	distribution string // This is a whole tree, with such a branch of the older release.
}

func resourceManagerIn(t *testing.T, folder string) string {
	t.Helper()
	jars, _ := filepath.Glob(filepath.Join(folder, "hadoop-yarn-server-resourcemanager-*.jar"))
	if len(jars) != 1 {
		t.Fatalf("%s has these jars of the ResourceManager: %q", folder, jars)
	}
	return jars[0]
}

// linkInto links the jars into a folder, and returns the folder.
func linkInto(t *testing.T, folder string, jars ...string) string {
	t.Helper()
	must(t, os.MkdirAll(folder, 0o700))
	for _, jar := range jars {
		must(t, os.Symlink(jar, filepath.Join(folder, filepath.Base(jar))))
	}
	return folder
}

func bundled(t *testing.T) string { return filepath.Join(testbin.Dir(t), "hadoop") }

func makeBuilds(t *testing.T) builds {
	t.Helper()
	b := builds{older: t.TempDir(), branch: t.TempDir(), distribution: t.TempDir()}
	output(t, "mvn", "-B", "-q", "dependency:copy-dependencies", "-Dhadoop.version=3.4.0", "-DincludeScope=runtime",
		"-DexcludeGroupIds=io.github.headroom", "-DoutputDirectory="+b.older)
	rebuild := func(from, to string) {
		output(t, "java", "-XX:TieredStopAtLevel=1", "-cp", bundled(t)+"/*", "testdata/builds/Rebuild.java",
			resourceManagerIn(t, from), filepath.Join(to, "branch.jar"))
	}
	rebuild(bundled(t), b.branch)

	share := filepath.Join(b.distribution, "share", "hadoop")
	jars, _ := filepath.Glob(b.older + "/*.jar")
	for _, jar := range jars {
		part := "common/lib"
		if strings.Contains(jar, "resourcemanager") {
			part = "tools/lib" // No ResourceManager looks there.
		} else if strings.Contains(jar, "hadoop-yarn-") {
			part = "yarn"
		}
		linkInto(t, filepath.Join(share, part), jar)
	}
	rebuild(b.older, filepath.Join(share, "yarn"))
	return b
}

func TestOtherBuilds(t *testing.T) {
	t.Parallel()
	b := makeBuilds(t)
	for name, test := range map[string]func(*testing.T){
		"each is loaded and named":        b.testEachIsLoaded,
		"the vectors hold":                b.testVectorsHold,
		"what cannot be meant is refused": b.testRefusals,
		"yarn compares them":              b.testYarnCompares,
		"yarn refuses":                    b.testYarnRefuses,
		"resuming notices another jar":    b.testResume,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (b builds) testEachIsLoaded(t *testing.T) {
	queue := queueOf(100, 100)
	queue.Factor = 0.5
	ops := []op.Op{{Code: op.Submit, Name: "a"}, {Code: op.AllLimit, Name: "a"}, {Code: op.Users}}
	for _, c := range []struct {
		options, runtime string
		limit            int64
	}{
		{b.older, `^Hadoop 3\.4\.0 from /\S+ \(classes \w{8}\), Java`, 50},
		{b.branch, `^Hadoop 3\.5\.0 with hadoop-yarn-server-resourcemanager from /`, 50},
		{b.branch + generous, `^Hadoop 3\.5\.0 with`, 100},
		{b.distribution + generous, `^Hadoop 3\.4\.0 from /`, 100},
	} {
		p := start(t, ":hadoop="+c.options)
		if runtime := p.Declaration().Runtime; !regexp.MustCompile(c.runtime).MatchString(runtime) {
			t.Errorf("%s runs on %s", c.options, runtime)
		}
		results := play(t, p, replay.Setup{Queues: []capacity.Queue{queue}}, ops)
		if results[1].Amount.MemoryMB != containers(c.limit).MemoryMB || len(results[2].Users) != 1 {
			t.Errorf("%s gave the limit %v and the users %v", c.options, results[1].Amount, results[2].Users)
		}
	}
}

func (b builds) testVectorsHold(t *testing.T) {
	headroom(t, 0, "check --cases ../../capacity/testdata/user-limits.jsonl --plugins hadoop:refresh=force:hadoop="+
		b.distribution+"/share/hadoop", `400 scripts`, `cases +held`)
}

func (b builds) testRefusals(t *testing.T) {
	folderOf := func(jars ...string) string { return linkInto(t, t.TempDir(), jars...) }
	broken := t.TempDir()
	must(t, os.WriteFile(filepath.Join(broken, "cut.jar"), []byte("PK"), 0o600))
	for options, want := range map[string]string{
		"absent":                                "hadoop=absent is not there",
		"":                                      "hadoop= is not there",
		t.TempDir():                             "holds none of the scheduler's jars",
		broken:                                  "cut.jar cannot be read as a jar",
		folderOf(resourceManagerIn(t, b.older)): "is of Hadoop 3.4.0, and would run on",
		folderOf(b.branch+"/branch.jar", resourceManagerIn(t, bundled(t))): "have different copies of",
		b.older + generous:                       "never reads the key planted.generous",
		b.branch + generous + ":set=planted.x=1": "never reads the key planted.x",
		b.branch + ":set=planted.generous=ture":  `takes true or false, and not "ture"`,
		b.branch + ":set=planted.generous":       "write set=KEY=VALUE",
	} {
		_, err := try(t, ":hadoop="+options)
		if _, usage := errors.AsType[*protocol.OptionError](err); !usage || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}

func (b builds) testYarnCompares(t *testing.T) {
	headroom(t, 1, oneCell+"stock,moved=stock:hadoop="+b.branch+",old=stock:hadoop="+b.distribution+
		",on=stock:hadoop="+b.branch+generous+":set=yarn.scheduler.capacity.node-locality-delay=40",
		`moved .* identical`, `old .* identical`, ` on .* DIFFERENT`, `on differs from stock`,
		`Hadoop 3\.5\.0 for stock and .* Hadoop 3\.4\.0 from \S+ \(classes \w+\) for old`)
}

func (b builds) testYarnRefuses(t *testing.T) {
	headroom(t, 2, oneCell+"stock"+generous, `never reads the key planted.generous`)
	headroom(t, 2, oneCell+"stock:hadoop="+t.TempDir(), `holds none of the scheduler's jars`)
	headroom(t, 2, oneCell+"headroom:hadoop="+b.branch, `would be stock`)
}

func (b builds) testResume(t *testing.T) {
	for _, command := range []string{
		"check --only max-allocation --shard 1/3 --plugins hadoop:hadoop=",
		oneCell + "stock:hadoop=",
	} {
		jar := filepath.Join(t.TempDir(), "mine.jar")
		command += filepath.Dir(jar) + " --resume --out " + filepath.Join(t.TempDir(), "run")
		must(t, os.Symlink(resourceManagerIn(t, bundled(t)), jar))
		program, arguments := filepath.Join(testbin.Dir(t), "headroom"), strings.Fields(command)
		output(t, program, arguments...)
		must(t, errors.Join(os.Remove(jar), os.Symlink(b.branch+"/branch.jar", jar)))
		printed, err := exec.CommandContext(t.Context(), program, arguments...).CombinedOutput()
		if err == nil || !strings.Contains(string(printed), "cannot resume") {
			t.Errorf("%s: %v\n%s", command, err, printed)
		}
	}
}

func TestTheAdapterHidesNoLeakOfAManager(t *testing.T) {
	t.Parallel()
	const check = "check --only no-leak,clean-close --shard 1/3 --known known.yaml --plugins hadoop"
	headroom(t, 0, check, `no-leak +held`, `clean-close +held`)
	headroom(t, 1, check+":manager=org.example.Hoarder:classpath="+managers(t),
		`no-leak +violated`, `clean-close +violated`, `Hoarder\.idle`)
}
