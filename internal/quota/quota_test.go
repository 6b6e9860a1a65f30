package quota

import (
	"testing"
	"testing/fstest"
)

func TestTheLeastQuotaAboveTheProcessCounts(t *testing.T) {
	const (
		unified = "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
		docker  = "31 24 0:27 /docker/a /cg/set rw - cgroup cgroup rw,cpuset\n" +
			"32 24 0:28 /docker/a /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
	)
	for name, c := range map[string]struct {
		groups, mounts string
		files          map[string]string
		want           float64
	}{
		"not Linux":   {"", "", nil, 0},
		"no limit":    {"0::/\n", unified, map[string]string{"cg/cpu.max": "max 100000\n"}, 0},
		"a container": {"0::/\n", unified, map[string]string{"cg/cpu.max": "150000 100000\n"}, 1.5},
		"a parent's": {"0::/a/b\n", unified, map[string]string{
			"cg/a/b/cpu.max": "400000 100000\n", "cg/a/cpu.max": "50000 100000\n", "cg/c/cpu.max": "1000 100000\n",
		}, 0.5},
		"version 1": {"3:cpuset:/docker/a\n2:cpu,cpuacct:/docker/a\n", docker, map[string]string{
			"cg/cpu/cpu.cfs_quota_us": "100000\n", "cg/cpu/cpu.cfs_period_us": "100000\n",
		}, 1},
		"version 1 with no limit": {"2:cpu,cpuacct:/docker/a\n", docker, map[string]string{
			"cg/cpu/cpu.cfs_quota_us": "-1\n", "cg/cpu/cpu.cfs_period_us": "100000\n",
		}, 0},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}, "proc/self/mountinfo": {Data: []byte(c.mounts)}}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := coresIn(root); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
