package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/explain"
	"github.com/headroom/headroom/cluster/settings"
)

func (f *explainFlags) inquiry(types *capacity.Types) (in explain.Inquiry, err error) {
	if err := checkRemote(f.remote); err != nil {
		return in, err
	}
	in = explain.Inquiry{Configs: f.configs, States: f.states, Remote: f.remote, Shared: f.shared}
	if f.release != "" {
		if in.Release, err = settings.ParseRelease(f.release); err != nil {
			return in, fmt.Errorf("--hadoop-version: %w", err)
		}
	}
	if in.Question, err = f.question(types); err != nil {
		return in, err
	}
	for _, flag := range []struct {
		name, example string
		form          *regexp.Regexp
		texts         []string
		batches       *[]explain.Batch
	}{
		{"nodes", "4:memory=32Gi,vcores=8", optionalNameAndCount, f.nodes, &in.Nodes},
		{"used", "root.etl=memory=40Gi", nameOnly, f.used, &in.Used},
		{"masters", "ann=4:memory=2Gi", nameAndCount, f.masters, &in.Masters},
		{"submit", "ann=memory=2Gi", nameOnly, f.submit, &in.Submit},
	} {
		for _, text := range flag.texts {
			match := flag.form.FindStringSubmatch(text)
			if match == nil {
				return in, fmt.Errorf("--%s %q is not written as in --%[1]s %[3]s", flag.name, text, flag.example)
			}
			batch := explain.Batch{Name: strings.TrimSpace(match[1]), Count: 1}
			if match[2] != "" {
				// The pattern allows at most nine digits, so the number always parses.
				batch.Count, _ = strconv.Atoi(match[2])
			}
			if batch.Size, err = types.Parse(match[3]); err != nil {
				return in, fmt.Errorf("--%s %q: %w", flag.name, text, err)
			}
			*flag.batches = append(*flag.batches, batch)
		}
	}
	return in, nil
}

// Each pattern captures a name, a count and a resource, of which some may be empty.
var (
	nameOnly             = regexp.MustCompile(`^\s*([^=,\s\pC][^=,\pC]*)=()(.*[=:].*)$`)
	nameAndCount         = regexp.MustCompile(`^\s*([^=,\s\pC][^=,\pC]*)=\s*(\d{1,9})\s*:(.*)$`)
	optionalNameAndCount = regexp.MustCompile(`^\s*(?:([^=:,\pC]+)=)?\s*(\d{1,9})\s*:(.*)$`)
)

func (f *explainFlags) question(types *capacity.Types) (explain.Question, error) {
	q := explain.Question{Queue: f.queue, Partition: f.in, Totals: map[string]capacity.Resource{}}
	var err error
	if f.cluster != "" {
		if q.Totals[capacity.DefaultPartition], err = types.Parse(f.cluster); err != nil {
			return q, fmt.Errorf("--cluster: %w", err)
		}
	}
	for _, text := range f.partitions {
		name, total, err := parseNamedResource(types, text)
		switch _, repeated := q.Totals[name]; {
		case err != nil:
			return q, fmt.Errorf("--partition %q: %w", text, err)
		case !strings.Contains(text, "="):
			return q, fmt.Errorf("--partition %q lacks its total, as in gpu=memory=100Gi,vcores=100", text)
		case repeated:
			return q, fmt.Errorf("--partition %s is given twice", name)
		}
		q.Totals[name] = total
	}
	for i, text := range slices.Concat(f.asking, f.idle) {
		name, holds, err := parseNamedResource(types, text)
		if err != nil {
			return q, fmt.Errorf("user %q: %w", text, err)
		}
		q.Users = append(q.Users, explain.User{Name: name, Holds: holds, Asks: i < len(f.asking)})
	}
	if f.container != "" {
		if q.Container, err = types.Parse(f.container); err != nil {
			return q, fmt.Errorf("--container: %w", err)
		}
		if q.Container.MemoryMB == 0 {
			return q, fmt.Errorf("--container %s has no memory", f.container)
		}
	}
	return q, nil
}

// parseNamedResource reads NAME or NAME=RES.
func parseNamedResource(types *capacity.Types, text string) (name string, r capacity.Resource, err error) {
	name, amounts, given := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if name == "" || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, ",") {
		return "", r, errors.New("it must start with one printable name, as in NAME=memory=10Gi,vcores=10")
	}
	if given {
		r, err = types.Parse(amounts)
	}
	return name, r, err
}
