// Package instrument builds a Go plugin with its locks, atomics, goroutines, channels
// and timers under a seeded scheduler. It changes no file of the plugin's: it gives
// "go build" an overlay, in which the source is rewritten line for line to use stand-ins.
package instrument

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/schedule"
)

const (
	module = "github.com/headroom/headroom"
	sdk    = module + "/plugins/sdk"
)

// listed is a package, as "go list" describes it.
type listed struct {
	ImportPath, Name, Dir, Export string
	Standard                      bool
	GoFiles, CgoFiles             []string
	Imports, Deps                 []string
	Module                        *listedModule
}

type listedModule struct {
	Path, Version, Dir, GoMod, GoVersion string
	Replace                              *listedModule
}

// downloaded reports whether the module is a library that came from elsewhere.
func (m *listedModule) downloaded() bool {
	if m.Replace != nil {
		return m.Replace.Version != ""
	}
	return m.Version != ""
}

// Program is a plugin that was built with the stand-ins.
type Program struct {
	Path string
	// Sources names the source files of the implementation.
	Sources []string
	Sites   []schedule.Site
}

// Build builds the main package in dir, inside the folder work. Its error
// says what the user must mend.
func Build(ctx context.Context, dir, work string) (*Program, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give that of the plugin's main package", dir)
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("controlled interleavings build the plugin from its source, and no Go toolchain is on PATH")
	}
	packages, main, err := list(ctx, dir, work)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the package in %s does not build: %w", dir, err)
	case main.Name != "main":
		return nil, fmt.Errorf("%s holds package %s: give the folder of the plugin's main package, which calls sdk.Serve",
			dir, main.Name)
	case packages[sdk] == nil || main.Module == nil:
		return nil, fmt.Errorf("the program in %s does not use %s, so it is no plugin", dir, sdk)
	}

	o := &overlay{Replace: map[string]string{}, work: work, main: main.Module, copies: map[string]string{}}
	if err := o.addStandIns(packages[module+"/internal/schedule"]); err != nil {
		return nil, err
	}
	imports, program := newExports(packages), &Program{Path: filepath.Join(work, "plugin")}
	for _, p := range implementation(packages, main) {
		for _, name := range p.GoFiles {
			program.Sources = append(program.Sources, filepath.Join(p.Dir, name))
		}
		rewritten, sites, err := rewrite(p, imports)
		if err == nil {
			err = o.addFiles(p, rewritten)
		}
		if err != nil {
			return nil, err
		}
		program.Sites = append(program.Sites, sites...)
	}
	flags, err := o.save()
	if err != nil {
		return nil, err
	}
	if _, err := goTool(ctx, dir, work, "build", append(flags, "-o", program.Path)...); err != nil {
		return nil, fmt.Errorf("the package in %s builds, but not with the stand-ins: %w", dir, err)
	}
	return program, nil
}

// BuildAsItIs builds the main package in dir with no stand-ins, and with the race detector if the toolchain has one.
func BuildAsItIs(ctx context.Context, dir, work string) (path string, err error) {
	path = filepath.Join(work, "plugin-as-it-is")
	if _, err = goTool(ctx, dir, work, "build", "-race", "-o", path); err != nil {
		_, err = goTool(ctx, dir, work, "build", "-o", path)
	}
	return path, err
}

func goTool(ctx context.Context, dir, work, verb string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go",
		slices.Concat([]string{verb, "-trimpath=false"}, args, []string{"."})...)
	command.Dir, command.Stderr = dir, &stderr
	// The toolchain's temporary files go into the work folder, so that a build that is killed leaves nothing behind.
	command.Env = append(command.Environ(), "GOTMPDIR="+work)
	output, err := command.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return output, err
}

// list compiles the package in dir as it is, and returns it with all that it imports.
func list(ctx context.Context, dir, work string) (packages map[string]*listed, main *listed, err error) {
	const fields = "-json=ImportPath,Name,Dir,Export,Standard,GoFiles,CgoFiles,Imports,Deps,Module"
	output, err := goTool(ctx, dir, work, "list", "-deps", "-export", fields)
	if err != nil {
		return nil, nil, err
	}
	packages = map[string]*listed{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		p := new(listed)
		if err := decoder.Decode(p); errors.Is(err, io.EOF) {
			return packages, main, nil
		} else if err != nil {
			return nil, nil, err
		}
		// The go command lists the main package last, so main ends up as that package.
		packages[p.ImportPath], main = p, p
	}
}

// implementation returns the packages to rewrite: main and all that it uses. It leaves out the standard library, the
// SDK and the SDK's dependencies, which take long to build. The stock designs are kept, although the SDK uses them
// too.
func implementation(packages map[string]*listed, main *listed) []*listed {
	found := []*listed{main}
	for i := 0; i < len(found); i++ {
		for _, path := range found[i].Imports {
			p := packages[path]
			isDesign := strings.HasPrefix(path, module+"/plugins/") && !strings.HasPrefix(path, sdk)
			ofSDK := path == sdk || slices.Contains(packages[sdk].Deps, path) && !isDesign
			if p != nil && !p.Standard && !ofSDK && !slices.Contains(found, p) {
				found = append(found, p)
			}
		}
	}
	return found
}
