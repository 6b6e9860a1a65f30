package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/testbin"
)

func TestSimulateFetchesTheLastDayAndStoresNoLogin(t *testing.T) {
	t.Parallel()
	const app = `{"apps": {"app": [{"id": "application_1_%d", "user": "ann", "queue": "a", "startedTime": 1700000000000,
		"finishedTime": %d, "elapsedTime": 60000, "memorySeconds": 61440, "vcoreSeconds": 60}]}}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Get("delegation") != "SECRET":
			w.WriteHeader(http.StatusForbidden)
		case strings.HasSuffix(r.URL.Path, "/scheduler"):
			fmt.Fprint(w, `{"scheduler": {"schedulerInfo": {"type": "capacityScheduler", "queueName": "root", "capacity": 100,
				"queues": {"queue": [{"type": "capacitySchedulerLeafQueueInfo", "queueName": "a", "capacity": 100}]}}}}`)
		case strings.HasSuffix(r.URL.Path, "/nodes"):
			fmt.Fprint(w, `{"nodes": {"node": [{"id": "n:1", "rack": "/r", "nodeHostName": "n", "state": "RUNNING",
				"usedMemoryMB": 0, "availMemoryMB": 8192, "usedVirtualCores": 0, "availableVirtualCores": 8}]}}`)
		case query.Get("states") == "RUNNING":
			fmt.Fprintf(w, app, 1, 0)
		default:
			fmt.Fprintf(w, app, 2, 1700000060000)
		}
	}))
	defer server.Close()
	folder := filepath.Join(t.TempDir(), "run")
	output, err := exec.CommandContext(t.Context(), filepath.Join(testbin.Dir(t), "headroom"),
		"simulate", "--plugins", "locking", "--out", folder, "--rm", server.URL+"?delegation=SECRET").CombinedOutput()
	stored, _ := os.ReadFile(filepath.Join(folder, "run.json"))
	if err != nil || !strings.Contains(string(output), "2 jobs of 1 user") || !strings.Contains(string(output), "memory=8Gi") {
		t.Errorf("%v: %s", err, output)
	}
	if len(stored) == 0 || strings.Contains(string(output)+string(stored), "SECRET") {
		t.Errorf("the run is missing, or the token is in it: %s", stored)
	}
}
