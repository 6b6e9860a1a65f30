package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/harness/internal/scratch"
	"github.com/headroom/headroom/internal/exit"
	"github.com/headroom/headroom/results"
)

const yarnDriver = "io.github.headroom.headroom.hadoop.lockstep.Main"

// Yarn is a JVM that drives Hadoop's whole scheduler.
type Yarn struct {
	// Progress is called as each cell begins.
	Progress func(title string)
	// Found is called for each variant that differs from the first, once the difference is stored.
	Found func(finding string)

	libraries string
	plan      *yarnPlan
	command   *exec.Cmd
	// folder is the JVM's temporary folder.
	folder *scratch.Folder
	stdout *bufio.Reader
	stderr io.Writer
}

// yarnReply is one line from the driver, with one field set.
type yarnReply struct {
	Runtime string `json:"runtime"`
	// Begins announces that the driver starts on the next cell.
	Begins bool              `json:"begins"`
	Cell   *results.YarnCell `json:"cell"`
	// Refusal says what is wrong with the user's input.
	Refusal string `json:"refusal"`
	Failure string `json:"failure"`
}

// StartYarn returns once Hadoop has accepted the variants and the queues. What
// the JVM logs goes to stderr. It also returns the run, for the caller to store.
func StartYarn(ctx context.Context, options YarnOptions, stderr io.Writer) (*Yarn, *results.Run, error) {
	if err := options.check(); err != nil {
		return nil, nil, err
	}
	libraries, jar, err := findHadoop()
	if err != nil {
		return nil, nil, err
	}
	plan, err := options.plan(jar)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range plan.warnings {
		fmt.Fprintln(stderr, "Warning:", warning)
	}
	y := &Yarn{libraries: libraries, plan: plan, stderr: stderr}
	runtime, err := y.start(ctx)
	if err != nil {
		return nil, nil, err
	}
	return y, plan.run(runtime, libraries), nil
}

// start launches the JVM, and returns the releases of Hadoop and Java that it reports.
func (y *Yarn) start(ctx context.Context) (runtime string, err error) {
	if err := y.launch(ctx); err != nil {
		return "", err
	}
	hello, err := y.receive()
	if err != nil {
		y.Stop()
	}
	return hello.Runtime, err
}

// findHadoop returns the folder of Hadoop's jars, and Headroom's own jar. Both are beside the Hadoop plugin.
func findHadoop() (libraries, jar string, err error) {
	plugin, err := locate("hadoop")
	if err == nil {
		plugin, err = filepath.EvalSymlinks(plugin)
	}
	if err == nil {
		jar, err = filepath.EvalSymlinks(filepath.Join(filepath.Dir(plugin), "headroom-yarn.jar"))
	}
	if err != nil {
		//nolint:staticcheck // The message begins with a proper name.
		return "", "", errors.New(`Hadoop's scheduler is not built: run "make hadoop" in Headroom's source, ` +
			"with a JDK 17 and Maven installed")
	}
	return filepath.Join(filepath.Dir(plugin), "hadoop"), jar, nil
}

func (y *Yarn) launch(ctx context.Context) error {
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", java)
	}
	var err error
	if y.folder, err = scratch.New(); err != nil {
		return err
	}
	// A killed JVM would leave its performance data and its recordings behind. So the data is turned off, and
	// temporary files go into a folder that the harness removes.
	arguments := slices.Concat(
		[]string{"-Xlog:disable", "-Xlog:all=warning:stderr", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + y.folder.Path},
		strings.Fields(cmp.Or(os.Getenv("HEADROOM_JAVA_OPTS"), "-XX:+UseParallelGC -Xms1g")),
		[]string{"-cp", filepath.Join(y.libraries, "*"), yarnDriver})
	plan, err := json.Marshal(y.plan)
	if err != nil {
		return err
	}
	y.command = exec.CommandContext(ctx, java, arguments...)
	y.command.Stdin, y.command.Stderr, y.command.SysProcAttr = bytes.NewReader(plan), y.stderr, childAttributes()
	stdout, err := y.command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := y.command.Start(); err != nil {
		return fmt.Errorf("the scheduler needs Java 17 or later, in JAVA_HOME or on PATH: %w", err)
	}
	y.stdout = bufio.NewReader(stdout)
	return nil
}

// nextReply returns the driver's next line of JSON. It copies any other line to stderr, because some options make
// the JVM itself print to stdout.
func (y *Yarn) nextReply() ([]byte, error) {
	for {
		line, err := y.stdout.ReadBytes('\n')
		if err != nil || bytes.HasPrefix(line, []byte("{")) {
			return line, err
		}
		fmt.Fprint(y.stderr, string(line))
	}
}

func (y *Yarn) receive() (reply yarnReply, err error) {
	line, err := y.nextReply()
	if err != nil {
		// The error is ignored, because ProcessState says how the JVM ended.
		_ = y.command.Wait()
		return reply, exit.Inconclusive.Errorf("the JVM ended early: %v", y.command.ProcessState)
	}
	switch err := json.Unmarshal(line, &reply); {
	case err != nil:
		return reply, exit.Inconclusive.Errorf("the JVM printed something that is no reply: %w", err)
	case reply.Refusal != "":
		return reply, errors.New(reply.Refusal)
	case reply.Failure != "":
		return reply, exit.Inconclusive.Errorf("a scheduler failed: %s", reply.Failure)
	}
	return reply, nil
}

// CellsLeft returns how many cells a run has yet to measure.
func (y *Yarn) CellsLeft(run *results.Run) int { return max(len(y.plan.Cells)-len(run.Yarn.Cells), 0) }

// Run measures the cells that the store's run lacks, and saves each as it ends.
func (y *Yarn) Run(ctx context.Context, store *results.Store) error {
	left, all := y.CellsLeft(store.Run), len(y.plan.Cells)
	y.plan.Cells = y.plan.Cells[all-left:]
	// The JVM was started with every cell, so a resumed run restarts it with only those that are left.
	if 0 < left && left < all {
		y.Stop()
		if _, err := y.start(ctx); err != nil {
			return err
		}
	}
	for _, planned := range y.plan.Cells {
		cell, err := y.measure(planned)
		if err != nil {
			return err
		}
		cell.Machine = thisMachine(store.Run)
		store.Run.Yarn.Cells = append(store.Run.Yarn.Cells, *cell)
		if err := store.Save(); err != nil {
			return err
		}
		for variant := range cell.Variants {
			if difference := cell.FirstDifference(variant); difference != "" {
				y.Found(difference)
			}
		}
	}
	store.Run.Complete = true
	return nil
}

func (y *Yarn) measure(planned yarnCell) (*results.YarnCell, error) {
	cell := &results.YarnCell{
		Load: planned.Load, Ordering: planned.Ordering, Users: len(planned.Users), Apps: planned.Apps,
		Queues: planned.shape, Nodes: planned.Nodes,
	}
	if _, err := y.receive(); err != nil {
		return nil, err
	}
	y.Progress(cell.Title())
	reply, err := y.receive()
	if err != nil {
		return nil, fmt.Errorf("on %s: %w", cell.Title(), err)
	}
	if err := y.adopt(cell, reply.Cell); err != nil {
		return nil, exit.Inconclusive.Errorf("the JVM's answer for %s is unusable: %w", cell.Title(), err)
	}
	return cell, nil
}

// adopt adds what the driver measured to what was planned.
func (y *Yarn) adopt(cell, measured *results.YarnCell) error {
	if measured == nil || len(measured.Variants) != len(y.plan.Variants) {
		return errors.New("it lacks a variant")
	}
	cell.Steps, cell.Variants = measured.Steps, measured.Variants
	cell.Compiling, cell.Settled = measured.Compiling, measured.Settled
	for i, variant := range y.plan.Variants {
		cell.Variants[i].Name = variant.Name
	}
	return cell.Validate()
}

// Stop ends the JVM, which has nothing to save.
func (y *Yarn) Stop() {
	if y.command.Process != nil {
		// The error is ignored, because the JVM may be gone already.
		_ = y.command.Process.Kill()
		_ = y.command.Wait()
	}
	y.folder.Remove()
}

func judgeYarn(yarn *results.Yarn) (doubt error) {
	for i := range yarn.Cells {
		cell := &yarn.Cells[i]
		for variant := range cell.Variants {
			if difference := cell.FirstDifference(variant); difference != "" {
				return exit.Violated.Because(errors.New(difference))
			}
		}
		if cell.Ratio(0).N == 0 && doubt == nil {
			doubt = exit.Inconclusive.Errorf("%s allocated no container on %s, so nothing was measured there",
				cell.Variants[0].Name, cell.Title())
		}
	}
	return doubt
}
