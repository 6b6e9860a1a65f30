package harness

import (
	"os"
	"path/filepath"
	"slices"
)

// javaFiles returns the jars and classes that the options hadoop and classpath name. For the Hadoop plugin it adds
// those that its script starts.
func (s Spec) javaFiles() []string {
	roots := []string{s.options["hadoop"], s.options["classpath"]}
	if program, _ := filepath.EvalSymlinks(s.path); s.isHadoop() {
		roots = append(roots, filepath.Join(filepath.Dir(program), "hadoop"))
	}
	return javaFilesIn(roots...)
}

func (s Spec) isHadoop() bool {
	program, err := filepath.EvalSymlinks(s.path)
	return err == nil && filepath.Base(program) == pluginPrefix+"hadoop"
}

// javaFilesIn returns the jars and classes at any depth, following links as the JVM does.
// It passes over what cannot be read, which the JVM reports.
func javaFilesIn(roots ...string) (files []string) {
	seen := map[string]bool{}
	var visit func(path string)
	visit = func(path string) {
		target, err := filepath.EvalSymlinks(path)
		if path == "" || err != nil || seen[target] {
			return
		}
		seen[target] = true
		entries, err := os.ReadDir(path)
		if err != nil && (slices.Contains(roots, path) || filepath.Ext(path) == ".jar" || filepath.Ext(path) == ".class") {
			files = append(files, path)
		}
		for _, entry := range entries {
			visit(filepath.Join(path, entry.Name()))
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return files
}
