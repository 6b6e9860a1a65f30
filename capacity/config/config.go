// Package config builds a queue tree from Capacity Scheduler settings, and
// refuses what Hadoop refuses.
//
// A key that has no effect yields a warning with the key that was likely meant.
// One further warning lists the settings of Hadoop's that are not modelled.
package config

import (
	"errors"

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

// FromProperties is like [Load] for full keys, such as
// yarn.scheduler.capacity.root.queues. Messages call them source.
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
