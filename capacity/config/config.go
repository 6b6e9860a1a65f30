// Package config builds a queue tree from Capacity Scheduler settings, and
// refuses what Hadoop refuses.
//
// A key that has no effect yields a warning with the key that was likely meant.
// One further warning lists the settings of Hadoop's that are not modelled.
package config

import (
	"errors"
	"maps"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/settings"
)

// Load reads Hadoop XML, key=value text, JSON or YAML, or a ResourceManager's
// answer of /ws/v1/cluster/scheduler. Later paths overlay earlier ones.
// It adds the resource types that it meets to types.
func Load(types *capacity.Types, paths ...string) (tree *capacity.Tree, warnings []string, err error) {
	if len(paths) == 0 {
		return nil, nil, errors.New("no configuration file is given")
	}
	sources, err := dump.New(types).SettingSources(paths)
	if err != nil {
		return nil, nil, err
	}
	return treeOf(settings.Load(types, sources))
}

// FromProperties is like [Load], but takes a map of full keys, such as yarn.scheduler.capacity.root.queues.
// Errors and warnings give source as the origin of the keys.
func FromProperties(
	types *capacity.Types, source string, properties map[string]string,
) (tree *capacity.Tree, warnings []string, err error) {
	return treeOf(settings.FromProperties(types, source, properties))
}

func treeOf(s *settings.Settings, err error) (*capacity.Tree, []string, error) {
	if err != nil {
		return nil, nil, err
	}
	return s.Tree, s.Warnings, nil
}

// Properties returns the yarn.scheduler.capacity.* keys of the files that [Load] reads, with their variables
// expanded, so that they can be handed to Hadoop itself. It does not validate them. It leaves out a key that
// uses an unknown variable, whereas Load refuses such a key if it affects limits. For an answer of
// /ws/v1/cluster/scheduler, it returns keys that would build the queues in that answer.
func Properties(paths ...string) (map[string]string, error) {
	types := new(capacity.Types)
	sources, err := dump.New(types).SettingSources(paths)
	if err != nil {
		return nil, err
	}
	if sources.Served != nil {
		loaded, err := settings.Load(types, sources)
		if err != nil {
			return nil, err
		}
		return loaded.Properties(), nil
	}
	properties, err := sources.Written()
	maps.DeleteFunc(properties, func(key, _ string) bool { return !strings.HasPrefix(key, settings.Prefix) })
	return properties, err
}
