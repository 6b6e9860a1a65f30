package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// Hunting them takes minutes. That a change to a design has not outdated one is quick to see.
func TestEveryRaceAppliesAndHasNoYield(t *testing.T) {
	root, _ := filepath.Abs("../..")
	races, err := readRaces(root)
	if err != nil {
		t.Fatal(err)
	}
	yields := regexp.MustCompile(`(?m)^\+.*(Gosched|Sleep|stumble)`)
	for _, r := range races {
		if err := r.apply(root, "--check"); err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(filepath.Join(root, r.folder())); err != nil || yields.MatchString(r.patch) {
			t.Errorf("%s must name a design, and not yield: %v", r.name, err)
		}
	}
}
