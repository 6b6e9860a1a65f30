package config

import (
	"maps"
	"strings"

	"github.com/headroom/headroom/capacity"
	"github.com/headroom/headroom/cluster/dump"
	"github.com/headroom/headroom/cluster/settings"
)

// Properties returns the yarn.scheduler.capacity.* keys of the files that [Load]
// reads, with their variables expanded, for handing to Hadoop itself. It does not
// validate them, and leaves out a key whose variable is unknown, which Load
// refuses wherever it bears on limits. For an answer of /ws/v1/cluster/scheduler
// it returns keys that build the queues which that shows.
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
