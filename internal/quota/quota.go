// Package quota reads how much CPU time Linux's control groups allow this process. The number of cores does not
// tell that: a container sees every core of its host, and the runtimes of Go and Java round its quota up.
package quota

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Cores returns the quota in cores, or zero if there is none.
func Cores() float64 { return coresIn(os.DirFS("/")) }

// coresIn takes the least quota of the process's group and of those above it, in either version of cgroups.
func coresIn(root fs.FS) (least float64) {
	read := func(name ...string) string {
		text, _ := fs.ReadFile(root, strings.TrimPrefix(path.Join(name...), "/")) // A missing file sets no quota.
		return string(text)
	}
	for _, folder := range groupFolders(read("/proc/self/cgroup"), read("/proc/self/mountinfo")) {
		for _, limit := range []string{
			read(folder, "cpu.max"), read(folder, "cpu.cfs_quota_us") + " " + read(folder, "cpu.cfs_period_us"),
		} {
			if cores := parse(limit); cores > 0 && (least == 0 || cores < least) {
				least = cores
			}
		}
	}
	return least
}

// parse converts a quota and its period to cores, so "150000 100000" is 1.5. It returns 0 for no limit, which is
// written as max or as -1.
func parse(limit string) (cores float64) {
	fields := strings.Fields(limit)
	if len(fields) != 2 {
		return 0
	}
	time, _ := strconv.ParseFloat(fields[0], 64)
	period, _ := strconv.ParseFloat(fields[1], 64)
	if time <= 0 || period <= 0 {
		return 0
	}
	return time / period
}

// groupFolders returns the folder of each group that holds the process and can limit its CPU time.
func groupFolders(memberships, mounts string) (folders []string) {
	for membership := range strings.Lines(memberships) {
		// The fields are a number, the controllers and the group.
		fields := strings.SplitN(strings.TrimSpace(membership), ":", 3)
		if len(fields) != 3 || fields[1] != "" && !listsCPU(fields[1]) {
			continue
		}
		for mount := range strings.Lines(mounts) {
			top, mountPoint, found := hierarchyAt(mount, fields[1] == "")
			below, inside := strings.CutPrefix(fields[2]+"/", strings.TrimSuffix(top, "/")+"/")
			if !found || !inside {
				continue
			}
			for group := path.Clean("/" + below); group != "/"; group = path.Dir(group) {
				folders = append(folders, path.Join(mountPoint, group))
			}
			folders = append(folders, mountPoint)
		}
	}
	return folders
}

// hierarchyAt reads a line of mountinfo. The result top is the group that is mounted there, which in a container
// may be the container's own group and not the root.
func hierarchyAt(mount string, unified bool) (top, mountPoint string, found bool) {
	place, system, _ := strings.Cut(mount, " - ")
	where, what := strings.Fields(place), strings.Fields(system)
	if len(where) < 5 || len(what) < 3 {
		return "", "", false
	}
	if unified {
		return where[3], where[4], what[0] == "cgroup2"
	}
	return where[3], where[4], what[0] == "cgroup" && listsCPU(what[2])
}

func listsCPU(names string) bool { return slices.Contains(strings.Split(names, ","), "cpu") }
