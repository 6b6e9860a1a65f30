package instrument

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal"
	"github.com/headroom/headroom/internal/schedule"
)

// standIns is the folder of the stand-ins. They are internal to Headroom, so the overlay shows them at a path that
// any module may import.
const standIns = "standin"

// overlay is the file that "go build -overlay" reads.
type overlay struct {
	Replace map[string]string

	work string
	// files counts the files that have been written into work.
	files int
	main  *listedModule
	// copies holds the folder to which each downloaded module was copied, by the module's path.
	copies map[string]string
	// replaces holds the replace directives that point go.mod at the copies.
	replaces string

	// isVendored is set if the plugin's SDK is in a vendor folder.
	isVendored bool
}

func (o *overlay) add(target string, content []byte) error {
	o.files++
	file := filepath.Join(o.work, strconv.Itoa(o.files)+"-"+filepath.Base(target))
	o.Replace[target] = file
	return os.WriteFile(file, content, 0o600)
}

// folder returns where a package is built from. An overlay may not touch the module
// cache, so for a package in there it is a copy.
func (o *overlay) folder(p *listed) (string, error) {
	if p.isVendored() || !p.Module.downloaded() {
		return p.Dir, nil
	}
	root, err := o.copyOf(p.Module)
	return filepath.Join(root, strings.TrimPrefix(p.Dir, p.Module.Dir)), err
}

func (p *listed) isVendored() bool {
	return strings.HasSuffix(filepath.ToSlash(p.Dir), "/vendor/"+p.ImportPath)
}

func (o *overlay) copyOf(m *listedModule) (string, error) {
	if o.copies[m.Path] == "" {
		copied := filepath.Join(o.work, schedule.Downloads, strconv.Itoa(len(o.copies)), filepath.Base(m.Dir))
		if err := os.CopyFS(copied, os.DirFS(m.Dir)); err != nil {
			return "", err
		}
		// A module may have no go.mod in its own folder, so the file is taken from where the go command keeps it.
		requirements, err := os.ReadFile(m.GoMod)
		if err == nil {
			err = os.WriteFile(filepath.Join(copied, "go.mod"), requirements, 0o600)
		}
		if err != nil {
			return "", err
		}
		o.copies[m.Path] = copied
		o.replaces += fmt.Sprintf("\nreplace %s %s => %q\n", m.Path, m.Version, copied)
	}
	return o.copies[m.Path], nil
}

// addStandIns puts the harness's scheduler in place of the one in the plugin's SDK, and adds the stand-ins.
func (o *overlay) addStandIns(scheduler *listed) error {
	if scheduler == nil {
		return fmt.Errorf("the plugin's version of %s is too old for controlled interleavings: update it", module)
	}
	folder, err := o.folder(scheduler)
	if err != nil {
		return err
	}
	for _, name := range scheduler.GoFiles {
		// An empty replacement removes the file from the build.
		o.Replace[filepath.Join(folder, name)] = ""
	}
	root := filepath.Dir(filepath.Dir(folder))
	o.isVendored = scheduler.isVendored()
	return fs.WalkDir(internal.Sources, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := internal.Sources.ReadFile(file)
		if err != nil {
			return err
		}
		if !strings.HasPrefix(file, standIns) {
			return o.add(filepath.Join(root, "internal", file), source)
		}
		source = bytes.ReplaceAll(source, []byte(module+"/internal/"+standIns), []byte(module+"/"+standIns))
		return o.add(filepath.Join(root, file), source)
	})
}

func (o *overlay) addFiles(p *listed, files map[string][]byte) error {
	for name, source := range files {
		folder, err := o.folder(p)
		if err == nil {
			err = o.add(filepath.Join(folder, name), source)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save writes the overlay, and returns the flags that make "go build" use it.
func (o *overlay) save() (flags []string, err error) {
	requirements, err := os.ReadFile(o.main.GoMod)
	if err != nil {
		return nil, err
	}
	if o.isVendored {
		// From Go 1.23 on, vendor/modules.txt must list the stand-ins, and no overlay reaches that
		// file. So the module claims to be older, and the compiler is told its true language.
		requirements = goLine.ReplaceAll(requirements, []byte("go 1.22"))
		flags = append(flags, "-gcflags="+o.main.Path+"/...=-lang="+version.Lang("go"+o.main.GoVersion))
	}
	if err := o.add(o.main.GoMod, append(requirements, o.replaces...)); err != nil {
		return nil, err
	}
	content, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(o.work, "overlay.json")
	return append(flags, "-overlay", file), os.WriteFile(file, content, 0o600)
}

var goLine = regexp.MustCompile(`(?m)^go\s+\S+`)
