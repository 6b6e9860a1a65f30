package dump

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/cluster/internal/hadoopconf"
	"github.com/headroom/headroom/cluster/settings"
	"github.com/headroom/headroom/internal/textfile"
)

var (
	// A file with such a name is meant to be an answer, so it is an error, and not passed over, if it holds something
	// else.
	answerName  = regexp.MustCompile(`^(scheduler|nodes|apps)\.(json|xml)$`)
	answerKinds = map[string]Kind{"scheduler": SchedulerAnswer, "nodes": NodesAnswer, "apps": AppsAnswer}
	packedName  = regexp.MustCompile(`\.(gz|bz2)$`)
	configNames = []string{"capacity-scheduler.xml", "yarn-site.xml", "resource-types.xml"}
	// Only files with these extensions are read from a folder, which leaves out backups such as scheduler.json.old.
	extensions = []string{"", ".json", ".xml", ".txt", ".properties", ".yaml", ".yml", ".env"}
)

// Read adds an answer, a configuration, or those that a folder holds.
func (s *State) Read(path string) error {
	if IsFolder(path) {
		return s.readFolder(path, "/scheduler, /nodes or /apps",
			SchedulerAnswer, NodesAnswer, AppsAnswer, InfoAnswer, LabelsAnswer, Configuration)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return textfile.In(path, errTooLarge)
	}
	var other []byte
	err := textfile.With(path, func(text *bufio.Reader) (err error) {
		if KindOf(textfile.Head(text)) != Other {
			return s.Add(path, text)
		}
		other, err = readConfig(text)
		return err
	})
	if err != nil || other == nil {
		return err
	}
	if err := Mishap(path, bytes.TrimSpace(other)); err != nil {
		return err
	}
	relevant, err := s.addIfConfig(path, other)
	if err == nil && !relevant {
		err = fmt.Errorf("%s is no answer of /ws/v1/cluster/scheduler, /nodes or /apps, and no configuration", path)
	}
	return err
}

func readConfig(text io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(text, hadoopconf.MaxFileBytes+1))
}

// addIfConfig adds a text as a configuration. If the text has no key of YARN's, it adds nothing and returns false.
func (s *State) addIfConfig(source string, text []byte) (relevant bool, err error) {
	config := hadoopconf.File{Path: source, Text: text}
	relevant, err = new(hadoopconf.Set).Lay(config)
	if relevant && err == nil {
		s.addConfig(config)
	}
	return relevant, err
}

func (s *State) addConfig(file hadoopconf.File) {
	s.Configs, s.Sources = append(s.Configs, file), append(s.Sources, file.Path)
}

func (s *State) readFolder(folder, pages string, kinds ...Kind) error {
	files, err := Files(folder, kinds...)
	if err == nil && len(files) == 0 {
		return fmt.Errorf("%s holds no answer of /ws/v1/cluster%s, and no configuration", folder, pages)
	}
	for _, file := range files {
		if file.kind == Configuration {
			s.addConfig(hadoopconf.File{Path: file.Path})
		} else if err := s.Read(file.Path); err != nil {
			return err
		}
	}
	return err
}

// File is a file in a folder of saved answers.
type File struct {
	Path string
	kind Kind
}

// Files lists a folder's files of the given kinds, sorted by name. It recognises the answers by their content.
func Files(folder string, kinds ...Kind) (files []File, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if kind := kindInFolder(path); slices.Contains(kinds, kind) {
			files = append(files, File{path, kind})
		}
	}
	return files, err
}

func kindInFolder(path string) Kind {
	name := packedName.ReplaceAllString(strings.ToLower(filepath.Base(path)), "")
	if strings.HasPrefix(name, ".") || !slices.Contains(extensions, filepath.Ext(name)) {
		return Other
	}
	if slices.Contains(configNames, filepath.Base(path)) {
		return Configuration
	}
	if kind := kindOfFile(path); kind != Other && kind != Exception {
		return kind
	}
	if match := answerName.FindStringSubmatch(name); match != nil {
		return answerKinds[match[1]]
	}
	if holdsQueues(path) {
		return Configuration
	}
	return Other
}

// IsFolder reports whether path is a folder. It returns false for a path that does not exist.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func holdsQueues(path string) bool {
	var set hadoopconf.Set
	if !isRegular(path) {
		return false
	}
	_, err := set.Lay(hadoopconf.File{Path: path})
	return err == nil && set.Has(settings.Prefix+"root.queues")
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// kindOfFile returns the kind of answer in a file. It does not read a pipe, which could not be read again, and returns
// Other for it.
func kindOfFile(path string) (kind Kind) {
	if isRegular(path) {
		// A file that cannot be read counts as Other.
		_ = textfile.With(path, func(text *bufio.Reader) error {
			kind = KindOf(textfile.Head(text))
			return nil
		})
	}
	return kind
}

// SettingSources returns the sources of the settings, given the paths of --config. One of those may be an answer of
// /scheduler, or a folder: it is added to the state, and the files before it count as the ResourceManager's own.
func (s *State) SettingSources(paths []string) (settings.Sources, error) {
	var overlays []hadoopconf.File
	for _, path := range paths {
		var err error
		switch file := (hadoopconf.File{Path: path}); {
		case IsFolder(path):
			s.Configs, overlays = append(s.Configs, overlays...), nil
			err = s.readFolder(path, "/scheduler", SchedulerAnswer, Configuration)
		case kindOfFile(path) == SchedulerAnswer:
			s.Configs, overlays = append(s.Configs, overlays...), nil
			err = s.Read(path)
		default:
			err = file.Load()
			overlays = append(overlays, file)
		}
		if err != nil {
			return settings.Sources{}, err
		}
	}
	sources := settings.Sources{Files: s.Configs, Served: s.served(), Overlays: overlays}
	sources.Release, _ = s.Release()
	if s.Scheduler == nil {
		for _, a := range s.Applications() {
			if a.IsLive() {
				sources.Wanted = append(sources.Wanted, a.Queue)
			}
		}
	}
	return sources, nil
}
