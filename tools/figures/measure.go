package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/results"
)

// commands has the arguments of headroom for each run that the manual shows.
var commands = map[string]string{
	"verdict":     "verdict",
	"designs":     "bench --duration 150ms",
	"caller-lock": "bench --workload place,heartbeat --workers 64 --caller-lock",
	"more-users":  "bench --plugins sharded --workload place,heartbeat --workers 64 --users 10000,100000,1000000",
	"more-nodes":  "bench --plugins sharded --workload node-churn --workers 64 --nodes 10000,100000",
	"tradeoff": "verdict --workload place --duration 100ms --plugins locking,concurrent:refresh=1ms,concurrent:refresh=10ms," +
		"concurrent:refresh=100ms,concurrent:refresh=1s,sharded",
	"hadoop":             "bench --plugins hadoop,locking --workload heartbeat --users 100,1000,10000 --workers 64",
	"scheduler":          "yarn --users 10,100,1000",
	"scheduler-accounts": "yarn --apps 100,1000 --load room,limit --ordering fifo --warmup 30s",
	"scheduler-queues":   "yarn --queues 100,1000,30x33 --users 2500 --nodes 5000 --ordering fifo --trials 6 --warmup 30s --profile",
	"scheduler-async":    "yarn --async --users 1000 --ordering fifo --trials 6 --warmup 45s",
}

func runPath(root, name string) string { return filepath.Join(root, "docs", "runs", name, "run.json") }

func measure(names []string) error {
	known := slices.Sorted(maps.Keys(commands))
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if commands[name] == "" {
			return fmt.Errorf("unknown run %q: use any of %s", name, strings.Join(known, ", "))
		}
	}
	scratch, err := os.MkdirTemp("", "figures")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, name := range names {
		if err := repeat(name, filepath.Join(scratch, name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func repeat(name, folder string) error {
	arguments := strings.Fields(commands[name])
	command := exec.Command(filepath.Join("bin", "headroom"), append(arguments, "--out", folder)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return err
	}
	store, err := results.Load(folder)
	if err != nil {
		return err
	}
	// A published run says what kind of machine made it, and not which one.
	store.Run.Command = append([]string{"headroom"}, arguments...)
	for i := range store.Run.Machines {
		store.Run.Machines[i].Host = ""
	}
	data, err := json.Marshal(store.Run)
	if err != nil {
		return err
	}
	path := runPath(".", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o644)
}
