package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config"
	"github.com/headroom/headroom/internal/digest"
	"github.com/headroom/headroom/results"
)

// YarnOptions says what to run in Hadoop's whole scheduler.
type YarnOptions struct {
	// The first of the Variants is the baseline.
	Variants         []string
	Loads, Orderings []string
	// Every combination of Users, Apps and Queues makes a cell. Apps counts the applications of each user, and
	// Queues holds the shapes of generated trees. An empty list takes its default.
	Users, Apps []int
	Queues      []string
	// If Nodes is 0, each cell gets as many nodes as its applications need.
	Nodes int
	// Configs holds the files that give the queues.
	Configs []string
	Trials  int
	// Slice is how long the slowest variant runs in a trial, and WarmUp the longest wait for the compiler.
	Slice, WarmUp  time.Duration
	Async, Profile bool
}

// yarnPlan is sent to the driver as JSON. It must match Plan.java, which reads it.
type yarnPlan struct {
	Variants   []yarnVariant     `json:"variants"`
	Settings   map[string]string `json:"settings,omitempty"`
	Cells      []yarnCell        `json:"cells"`
	Rehearsals []yarnCell        `json:"rehearsals"`
	Trials     int               `json:"trials"`
	Slice      time.Duration     `json:"slice_nanos"`
	WarmUp     time.Duration     `json:"warm_up_nanos"`
	Async      bool              `json:"async"`
	Profile    bool              `json:"profile"`

	// warnings holds the warnings about the user's configuration.
	warnings []string
}

type yarnVariant struct {
	Name      string   `json:"name"`
	Scheduler string   `json:"scheduler"`
	Jars      []string `json:"jars,omitempty"`
	// JarFor33 takes the place of Jars on Hadoop 3.3.
	JarFor33 string   `json:"jar_for33,omitempty"`
	Hadoop   string   `json:"hadoop,omitempty"`
	Set      []string `json:"set,omitempty"`
}

type yarnCell struct {
	Load     string          `json:"load"`
	Ordering string          `json:"ordering"`
	Nodes    int             `json:"nodes"`
	Users    []yarnSubmitter `json:"users"`
	Apps     int             `json:"apps"`
	// Generated holds the scheduler's keys for the generated queues. It is empty if the user gave a configuration.
	Generated map[string]string `json:"generated,omitempty"`
	Leaves    int               `json:"leaves,omitempty"`

	// shape describes the generated queues, as in "30x33".
	shape string
}

type yarnSubmitter struct {
	Name  string `json:"name"`
	Queue string `json:"queue"`
}

const (
	stockScheduler    = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler"
	headroomScheduler = "io.github.headroom.headroom.yarn.HeadroomScheduler"

	maxYarnVariants = 8
)

func (o YarnOptions) check() error {
	switch {
	case len(o.Variants) == 0 || len(o.Variants) > maxYarnVariants:
		return fmt.Errorf("--variants needs from 1 to %d names, as in --variants stock,headroom", maxYarnVariants)
	case o.Nodes < 0 || o.Nodes > maxYarnNodes:
		return fmt.Errorf("--nodes is %d, and must be from 1 to %d", o.Nodes, maxYarnNodes)
	}
	err := errors.Join(checkCounts("--users", o.Users), checkCounts("--apps", o.Apps),
		among("--load", o.Loads, "room", "limit", "full"), among("--ordering", o.Orderings, "fifo", "fair"))
	if err == nil {
		_, err = o.shapes()
	}
	return err
}

func checkCounts(flag string, counts []int) error {
	if slices.ContainsFunc(counts, func(count int) bool { return count < 1 || count > maxYarnApplications }) {
		return fmt.Errorf("%s is %v, and each count must be from 1 to %d", flag, counts, maxYarnApplications)
	}
	return nil
}

func among(flag string, given []string, known ...string) error {
	if len(given) == 0 || slices.ContainsFunc(given, func(name string) bool { return !slices.Contains(known, name) }) {
		return fmt.Errorf("%s is %q, and takes one or more of: %s",
			flag, strings.Join(given, ","), strings.Join(known, ", "))
	}
	return nil
}

// plan reads the files that the options name, and returns the driver's plan. The argument jar is the path of the jar
// that holds the variant "headroom".
func (o YarnOptions) plan(jar string) (*yarnPlan, error) {
	plan := &yarnPlan{Trials: o.Trials, Slice: o.Slice, WarmUp: o.WarmUp, Async: o.Async, Profile: o.Profile}
	repeats := map[string]int{}
	for _, text := range o.Variants {
		variant, err := findVariant(strings.TrimSpace(text), jar)
		if err != nil {
			return nil, err
		}
		if repeats[variant.Name]++; repeats[variant.Name] > 1 {
			variant.Name += fmt.Sprintf("#%d", repeats[variant.Name])
		}
		plan.Variants = append(plan.Variants, variant)
	}
	tree, err := o.queues(plan)
	if err != nil {
		return nil, err
	}
	cases, err := o.cases()
	if err != nil {
		return nil, err
	}
	var rehearsals []yarnCase
	for _, measured := range cases {
		rehearsals = append(rehearsals, measured.rehearsal())
	}
	if plan.Cells, err = cellsOf(cases, tree); err != nil {
		return nil, err
	}
	plan.Rehearsals, err = cellsOf(distinct(rehearsals), tree)
	return plan, err
}

func cellsOf(cases []yarnCase, configured *capacity.Tree) (cells []yarnCell, err error) {
	for _, c := range cases {
		cell, err := c.cell(configured)
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// run returns an empty run of the plan.
func (p *yarnPlan) run(runtime, libraries string) *results.Run {
	yarn := &results.Yarn{Version: results.YarnVersion, Runtime: runtime, Async: p.Async, Cells: []results.YarnCell{}}
	run := &results.Run{Yarn: yarn, Builds: map[string]string{}}
	var names []string
	for _, variant := range p.Variants {
		names = append(names, variant.Name)
		// A label would hide the variant's settings, so they go into the digest too.
		names = append(names, variant.Set...)
		files := slices.Concat(variant.Jars, javaFilesIn(variant.Hadoop, libraries))
		if variant.JarFor33 != "" {
			files = append(files, variant.JarFor33)
		}
		// The JVM has just read these files, so an error is not expected.
		run.Builds[variant.Name], _ = digest.OfFiles(files...)
	}
	method := *p
	method.Variants, method.Settings, method.Cells, method.Rehearsals = nil, nil, nil, nil
	run.Experiment = results.Experiment{
		"variants": digest.Of(names), "queue configurations": digest.Of(p.Settings), "cells": digest.Of(p.Cells),
		"methods": digest.Of(method), "releases of Hadoop or Java": digest.Of(runtime),
	}
	return run
}

// queues returns the tree that the user gave, or nil, and puts its keys into the plan.
func (o YarnOptions) queues(plan *yarnPlan) (*capacity.Tree, error) {
	if len(o.Configs) == 0 {
		return nil, nil
	}
	tree, warnings, err := config.Load(new(capacity.Types), o.Configs...)
	if err != nil {
		return nil, err
	}
	// Hadoop gets the keys themselves, so what Headroom does not model still counts.
	plan.warnings = slices.DeleteFunc(warnings, func(text string) bool { return strings.Contains(text, "not model") })
	if len(tree.Leaves(map[string]capacity.Resource{capacity.DefaultPartition: yarnCluster(1)})) == 0 {
		return nil, fmt.Errorf("%s has no leaf queue to deal the users to", strings.Join(o.Configs, ", "))
	}
	plan.Settings, err = config.Properties(o.Configs...)
	return tree, err
}

func distinct[T comparable](items []T) (kept []T) {
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// findVariant reads a scheduler's name, with any LABEL= before it and any options after colons.
func findVariant(text, jar string) (yarnVariant, error) {
	label, text, err := cutLabel(text, func(string) bool { return false })
	if err != nil {
		return yarnVariant{}, err
	}
	parts := strings.Split(text, ":")
	options, err := parseOptions(text, parts[1:])
	if err != nil {
		return yarnVariant{}, err
	}
	variant, err := findScheduler(parts[0], options, jar)
	if err != nil {
		return yarnVariant{}, err
	}
	for _, option := range parts[1:] {
		switch name, value, _ := strings.Cut(option, "="); {
		case name == "classpath":
			continue
		case name == "hadoop" && value != "":
			variant.Hadoop = value
		case name == "set":
			variant.Set = append(variant.Set, value)
		default:
			return yarnVariant{}, fmt.Errorf("the variant %s has the option %q: use hadoop=DIR, set=KEY=VALUE or classpath=PATH",
				parts[0], option)
		}
		variant.Name += ":" + option
	}
	variant.Name = cmp.Or(label, variant.Name)
	return variant, nil
}

func findScheduler(name string, options map[string]string, jar string) (yarnVariant, error) {
	path, hasPath := options["classpath"]
	_, hasBuild := options["hadoop"]
	isStock, isJar := strings.EqualFold(name, "stock"), strings.EqualFold(name, "headroom")
	switch {
	case hasPath && (isStock || isJar):
		return yarnVariant{}, fmt.Errorf("%s takes no classpath: give a patched Hadoop with hadoop=DIR", name)
	case isStock:
		return yarnVariant{Name: "stock", Scheduler: stockScheduler}, nil
	case isJar:
		jarFor33 := filepath.Join(filepath.Dir(jar), "headroom-yarn-3.3.jar")
		return yarnVariant{Name: "headroom", Scheduler: headroomScheduler, Jars: []string{jar}, JarFor33: jarFor33}, nil
	case name == "" || !hasPath && !hasBuild:
		return yarnVariant{}, fmt.Errorf("unknown variant %q: write stock, headroom or CLASS:classpath=PATH, "+
			"where PATH is a jar or a folder of jars", name)
	case !hasPath:
		return yarnVariant{Name: name, Scheduler: name}, nil
	}
	jars, err := jarsAt(path)
	if err != nil {
		return yarnVariant{}, fmt.Errorf("the classpath of %s: %w", name, err)
	}
	return yarnVariant{Name: name, Scheduler: name, Jars: jars}, nil
}

// jarsAt returns the jar at a path, or the jars in a folder. It resolves symbolic links, because the JVM reports the
// resolved paths.
func jarsAt(path string) (jars []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	found := []string{path}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		found = nil
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".jar" {
				found = append(found, filepath.Join(path, entry.Name()))
			}
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s holds no jar", path)
	}
	for _, jar := range found {
		if jar, err = filepath.Abs(jar); err != nil {
			return nil, err
		}
		if jar, err = filepath.EvalSymlinks(jar); err != nil {
			return nil, err
		}
		jars = append(jars, jar)
	}
	return jars, nil
}
