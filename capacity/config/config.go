// Package config builds a queue tree from Capacity Scheduler settings, and
// refuses what Hadoop refuses.
//
// Keys that do not bear on limits are ignored. A setting that bears on them and
// is not modelled yields a warning that names it.
package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/capacity/config/internal/hadoopconf"
)

// Load reads Hadoop XML, key=value text, JSON or YAML. Later paths overlay
// earlier ones. It adds the resource types that it meets to types.
func Load(types *capacity.Types, paths ...string) (tree *capacity.Tree, warnings []string, err error) {
	if len(paths) == 0 {
		return nil, nil, errors.New("no configuration file is given")
	}
	r := &reader{types: types, source: strings.Join(paths, ", ")}
	for _, path := range paths {
		relevant, err := r.set.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		if !relevant {
			r.warnings = append(r.warnings, path+" holds no yarn.* key")
		}
	}
	return r.tree()
}

// FromProperties is like [Load] for full keys, such as
// yarn.scheduler.capacity.root.queues. Messages call them source.
func FromProperties(types *capacity.Types, source string, properties map[string]string) (tree *capacity.Tree, warnings []string, err error) {
	r := &reader{types: types, source: source}
	for key, value := range properties {
		r.set.Put(key, hadoopconf.Property{Value: value, Source: source})
	}
	return r.tree()
}

func (r *reader) tree() (*capacity.Tree, []string, error) {
	r.keys, r.warned, r.unmodelled = r.set.Keys(), map[string]bool{}, map[*capacity.TreeQueue]bool{}
	r.readScheduler()
	tree := &capacity.Tree{Calculator: r.calculator, MinAllocation: r.minAllocation()}
	tree.Root = r.queue("root", inherited{access: labelSet{anyLabel: true}})
	if r.err != nil {
		return nil, nil, r.err
	}
	return tree, r.warnings, nil
}

func (r *reader) readScheduler() {
	const classes = "org.apache.hadoop.yarn.util.resource."
	const calculatorKey = prefix + "resource-calculator"
	switch class, given := r.text(calculatorKey); {
	case class == classes+"DominantResourceCalculator":
		r.calculator = capacity.DominantCalculator
	case given && class != classes+"DefaultResourceCalculator":
		r.fail(calculatorKey, "is %q, and must be %sDefaultResourceCalculator or %[2]sDominantResourceCalculator", class, classes)
	}

	const legacyKey = prefix + "legacy-queue-mode.enabled"
	if r.legacy = r.flag(legacyKey, true); !r.legacy {
		r.warn(legacyKey, "is false, which is not modelled: quotas follow the legacy rules, "+
			"so they may differ in rounding, and are wrong where percentages, weights and amounts are mixed")
	}
	const schedulerKey = "yarn.resourcemanager.scheduler.class"
	if class, given := r.text(schedulerKey); given && !strings.HasSuffix(class, "CapacityScheduler") {
		r.warn(schedulerKey, "is %q, and only the Capacity Scheduler is modelled", class)
	}
}

func (r *reader) minAllocation() capacity.Resource {
	step := capacity.Resource{
		MemoryMB: r.positiveInteger("yarn.scheduler.minimum-allocation-mb", 1024),
		VCores:   r.positiveInteger("yarn.scheduler.minimum-allocation-vcores", 1),
	}
	for key, rest := range r.under("yarn.resource-types.") {
		name, isMinimum := strings.CutSuffix(rest, ".minimum-allocation")
		if !isMinimum {
			continue
		}
		if text, _ := r.text(key); text != "0" {
			amount, err := r.types.Parse(fmt.Sprintf("%s=%s", name, text))
			if err != nil {
				r.fail(key, "is not an amount: %v", err)
				break
			}
			i, _ := r.types.Index(name)
			step = step.With(i, amount.At(i))
		}
	}
	return step
}
