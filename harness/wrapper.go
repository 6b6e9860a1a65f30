package harness

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/harness/internal/activity"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/results"
)

// build returns a digest of the files that make the plugin what it is. It is not known for a program that cannot be read.
func (s Spec) build(ctx context.Context) (build string, known bool) {
	// An instrumented plugin is identified by its sources, because two builds of them need not match byte for byte.
	files := s.sources
	if files == nil {
		files = append([]string{s.path}, s.javaFiles()...)
	}
	if s.sources == nil && isScript(s.path) && !s.isHadoop() {
		p, err := launch(ctx, s.path)
		if err != nil {
			// The run itself will report why the plugin does not start.
			return "", false
		}
		commands := activity.Commands(int(p.group.Load()))
		p.stop()
		if len(commands) == 0 {
			return results.HiddenBuild, true
		}
		files = append(files, filesOf(commands)...)
	}
	build, err := digest.OfFiles(files...)
	return build, err == nil
}

func isScript(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// A file that is too short or cannot be read is no script.
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// filesOf returns the programs behind a wrapper, and the code that their arguments name. It leaves out a JVM and a
// shell, which differ between the machines of one sweep.
func filesOf(commands []activity.Command) (files []string) {
	for _, c := range commands {
		if !slices.Contains([]string{"java", "sh", "dash", "bash"}, filepath.Base(c.Program)) {
			files = append(files, c.Program)
		}
		inFolder := func(path string) string {
			if filepath.IsAbs(path) {
				return path
			}
			return filepath.Join(c.Folder, path)
		}
		classPath := c.ClassPath
		for i, argument := range c.Arguments {
			if i > 0 && slices.Contains([]string{"-cp", "-classpath", "--class-path", "-jar"}, c.Arguments[i-1]) {
				classPath = argument
			} else if isScript(inFolder(argument)) || filepath.Ext(argument) == ".py" {
				files = append(files, inFolder(argument))
			}
		}
		for _, entry := range filepath.SplitList(classPath) {
			files = append(files, javaFilesIn(inFolder(strings.TrimSuffix(entry, "*")))...)
		}
	}
	return files
}
