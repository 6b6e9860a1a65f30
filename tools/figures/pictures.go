package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/headroom/headroom/results"
	"github.com/headroom/headroom/results/report"
)

func pictures(root string) (map[string]string, error) {
	designs, err := load(root, "designs")
	if err != nil {
		return nil, err
	}
	throughput, err := report.SVG(designs, "place")
	if err != nil {
		return nil, err
	}
	tradeoff, err := fromReport(root, "tradeoff", func(folder string) ([]byte, error) {
		return os.ReadFile(filepath.Join(folder, "tradeoff.svg"))
	})
	return map[string]string{
		filepath.Join(root, "docs", "throughput.svg"): throughput,
		filepath.Join(root, "docs", "tradeoff.svg"):   string(tradeoff),
	}, err
}

// fromReport writes a run's report into a scratch folder, and takes a picture from there.
func fromReport(root, name string, take func(folder string) ([]byte, error)) ([]byte, error) {
	store, err := results.Load(runPath(root, name))
	if err != nil {
		return nil, err
	}
	if store.Dir, err = os.MkdirTemp("", "figures"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(store.Dir)
	if err := report.Save(store); err != nil {
		return nil, err
	}
	return take(store.Dir)
}

// screenshot shows the top of the report in a folder. It needs Chromium on PATH.
func screenshot(folder string) ([]byte, error) {
	picture := filepath.Join(folder, "report.png")
	flags := []string{
		"--headless", "--disable-gpu", "--hide-scrollbars", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-quic", "--window-size=1100,922",
		"--user-data-dir=" + filepath.Join(folder, "browser"), "--screenshot=" + picture,
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root without this.
	}
	browser := exec.Command("chromium", append(flags, filepath.Join(folder, "report.html"))...)
	if output, err := browser.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the picture of the report needs Chromium: %w\n%s", err, output)
	}
	return os.ReadFile(picture)
}
