package results

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/display"
)

// HiddenBuild takes the place of a plugin's digest if the plugin is a wrapper script and the system does not show
// what the script starts.
const HiddenBuild = "hidden"

// Resume is like [Create], but a folder that holds an earlier run of the same
// experiment is no error. Then *run becomes that run, with all that it had
// finished, and with the present machine as its last.
func Resume(dir string, run *Run) (*Store, error) {
	s, err := lockFolder(dir, run)
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(filepath.Join(dir, runFile)); {
	case errors.Is(err, fs.ErrNotExist):
		return s.releaseOn(s.claim())
	// An empty run.json means that an earlier run was killed just as it claimed the folder.
	case err == nil && info.Size() == 0:
		return s.releaseOn(errors.Join(os.Remove(filepath.Join(dir, runFile)), s.claim()))
	}
	earlier, err := Load(dir)
	if err != nil {
		return s.releaseOn(err)
	}
	if why := whyNotResume(earlier.Run, run); why != "" {
		return s.releaseOn(fmt.Errorf("%s holds a run that this command cannot resume: %s", dir, why))
	}
	if !earlier.Run.Complete {
		earlier.Run.noteResumed(run)
	}
	*run = *earlier.Run
	return s, nil
}

func whyNotResume(earlier, run *Run) string {
	if earlier.Experiment == nil {
		return "it was made by merge, or by a release without --resume"
	}
	if difference := whyDifferent(earlier, run); difference != "" {
		return "the two are different experiments, since " + difference
	}
	if rebuilt := otherBuilds(earlier, run); rebuilt != nil {
		return fmt.Sprintf("it is an experiment on another build of %s", display.List(rebuilt))
	}
	for _, plugin := range slices.Sorted(maps.Keys(run.Builds)) {
		if run.Builds[plugin] == HiddenBuild {
			return plugin + " is a script, and this system does not show whether what it starts has changed: " +
				"measure again in another folder"
		}
	}
	switch {
	case earlier.Part == run.Part:
		return ""
	case earlier.Part.Valid():
		return fmt.Sprintf("it is part %v of the experiment, so give --shard %[1]v", earlier.Part)
	}
	return "it is the whole experiment, so leave out --shard"
}

// noteResumed records when a run was resumed, and on which machine if that is a new one.
func (r *Run) noteResumed(fresh *Run) {
	r.Resumed = append(r.Resumed, fresh.Started)
	r.adoptPlugins(fresh)
	if here := fresh.Machines[0]; here != r.Machines[len(r.Machines)-1] {
		r.Machines = append(r.Machines, here)
		when := fresh.Started.Format(time.DateTime)
		r.Notes = append(r.Notes, fmt.Sprintf("The run was resumed on another machine, %s, at %s.", here.Host, when))
	}
}
