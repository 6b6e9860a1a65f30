package dump

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/cluster/internal/hadoopconf"
	"github.com/headroom/headroom/cluster/settings"
)

var (
	// A file of such a name is meant as state, so it is not passed over when it is something else.
	answerName  = regexp.MustCompile(`(?i)^(scheduler|nodes|apps)\.(json|xml)$`)
	configNames = []string{"capacity-scheduler.xml", "yarn-site.xml", "resource-types.xml"}
	// A backup, such as scheduler.json.old, has none of these.
	extensions = []string{"", ".json", ".xml", ".txt", ".properties", ".yaml", ".yml", ".env"}
)

// Read adds an answer, a configuration, or those that a folder holds.
func (s *State) Read(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return s.readFolder(path)
	} else if err == nil && info.Size() > maxBytes {
		return fmt.Errorf("%s cannot be read: %w", path, errTooLarge)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	a, err := newAnswer(path, file)
	switch {
	case err != nil:
		return err
	case a.kind() != other:
		return s.add(a)
	case a.mishap() != nil:
		return a.mishap()
	}
	relevant, err := s.addAsConfig(a)
	if err == nil && !relevant {
		err = fmt.Errorf("%s is no answer of /ws/v1/cluster/scheduler, /nodes or /apps, and no configuration", path)
	}
	return err
}

func (s *State) readFolder(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	before := len(s.Sources)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(name, ".") || !slices.Contains(extensions, strings.ToLower(filepath.Ext(name))):
		case slices.Contains(configNames, name):
			s.addConfig(hadoopconf.File{Path: path})
		case answerName.MatchString(name) || !slices.Contains([]kind{other, exception}, kindOfFile(path)):
			if err := s.Read(path); err != nil {
				return err
			}
		case holdsQueues(path):
			s.addConfig(hadoopconf.File{Path: path})
		}
	}
	if len(s.Sources) == before {
		return fmt.Errorf("%s holds no answer of /ws/v1/cluster/scheduler, /nodes or /apps, and no configuration", folder)
	}
	return nil
}

func holdsQueues(path string) bool {
	var set hadoopconf.Set
	if !isRegular(path) {
		return false
	}
	_, err := set.ReadFile(path)
	return err == nil && set.Has(settings.Prefix+"root.queues")
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// kindOfFile leaves a pipe unread, as it could not be read again.
func kindOfFile(path string) kind {
	if !isRegular(path) {
		return other
	}
	file, err := os.Open(path)
	if err != nil {
		return other
	}
	defer file.Close()
	a, _ := newAnswer(path, file)
	return a.kind()
}

// Configuration returns the sources of the settings, given the files of --config. One of those may be an
// answer of /scheduler: it is added to the state, and the files before it count as the ResourceManager's own.
func (s *State) Configuration(paths []string) (settings.Sources, error) {
	var overlays []hadoopconf.File
	for _, path := range paths {
		var err error
		if file := (hadoopconf.File{Path: path}); kindOfFile(path) == schedulerAnswer {
			s.Configs, overlays = append(s.Configs, overlays...), nil
			err = s.Read(path)
		} else {
			err = file.Load()
			overlays = append(overlays, file)
		}
		if err != nil {
			return settings.Sources{}, err
		}
	}
	sources := settings.Sources{Files: s.Configs, Served: s.served(), Overlays: overlays}
	for _, a := range s.Applications {
		if s.Scheduler == nil && a.IsLive() {
			sources.Wanted = append(sources.Wanted, a.Queue)
		}
	}
	return sources, nil
}
