package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/headroom/headroom/results"
)

// A page marks the place of a figure with its kind, its run, and any workloads or counts of workers to show:
//
//	<!-- speeds designs place place-full -->
//	<!-- end -->
var marked = regexp.MustCompile(`(?ms)^(<!-- ([\w -]+) -->\n).*?^<!-- end -->$`)

// redraw returns the new content of each page and picture, by its path.
func redraw(root string) (map[string]string, error) {
	files, err := pictures(root)
	if err != nil {
		return nil, err
	}
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md")) // The pattern is well formed.
	for _, path := range append(pages, filepath.Join(root, "README.md")) {
		page, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if files[path], err = redrawPage(root, string(page)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}

func redrawPage(root, page string) (string, error) {
	var failures error
	page = marked.ReplaceAllStringFunc(page, func(old string) string {
		parts := marked.FindStringSubmatch(old)
		text, err := draw(root, strings.Fields(parts[2]))
		failures = errors.Join(failures, err)
		return parts[1] + text + "<!-- end -->"
	})
	return page, failures
}

func draw(root string, mark []string) (string, error) {
	if len(mark) < 2 || figures[mark[0]] == nil {
		return "", fmt.Errorf("%q is not a kind of figure and a run", mark)
	}
	run, err := load(root, mark[1])
	if err != nil {
		return "", err
	}
	return figures[mark[0]](run, mark[2:]), nil
}

func load(root, name string) (*results.Run, error) {
	store, err := results.Load(runPath(root, name))
	if err != nil {
		return nil, err
	}
	return store.Run, nil
}
