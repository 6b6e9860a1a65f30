package harness

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/headroom/headroom/loadgen/replay"
)

// raceLog is the prefix of the file to which Go's race detector writes. The harness reads a file and not the
// plugin's stderr, because the file is complete by the time the racing call returns.
const raceLog = "race"

// raceSettings returns the variable GORACE for the plugin. The harness's settings come after the user's own, and so
// override them.
func (p *process) raceSettings() string {
	return "GORACE=" + os.Getenv("GORACE") + ` halt_on_error=0 log_path="` + filepath.Join(p.folder.Path, raceLog) + `"`
}

// dataRace returns the first race that the detector has reported, as a fault.
func (p *process) dataRace() error {
	// The folder is gone once the process has been stopped, and there is then nothing to report.
	entries, _ := os.ReadDir(p.folder.Path)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), raceLog+".") {
			continue
		}
		log, err := os.ReadFile(filepath.Join(p.folder.Path, entry.Name()))
		if err != nil {
			return err
		}
		if _, reports, found := strings.Cut(string(log), "WARNING: DATA RACE\n"); found {
			first, _, _ := strings.Cut(reports, "\n==================")
			return &replay.Fault{Kind: replay.DataRace, Message: "Go's race detector reported one", Dump: first}
		}
	}
	return nil
}

// DetectsRaces reports whether the plugin is a Go program that was built with -race.
func (p *Plugin) DetectsRaces() bool {
	info, err := buildinfo.ReadFile(p.spec.path)
	return err == nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
