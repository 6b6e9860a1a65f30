package profiles

import (
	"errors"
	"flag"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/pprof/driver"
	"github.com/google/pprof/profile"

	"github.com/headroom/headroom/results"
)

var index = template.Must(template.New("index").Parse(`<!doctype html>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Headroom's profiles</title>
<style>body { font: 16px/1.5 system-ui, sans-serif; margin: 1rem }
td { padding: .2rem 1.5rem .2rem 0 } a { margin-right: .6rem }</style>
<h1>Profiles</h1>
<p>Each opens as a flame graph. Of pprof's other views, only Graph needs Graphviz.</p>
<table>{{range .}}
<tr><td>{{.Cell}}</td><td>{{.Plugin}}</td><td>{{range .Links}}<a href="{{.Path}}">{{.Kind}}</a> {{end}}</td></tr>{{end}}
</table>
`))

type indexRow struct {
	Cell, Plugin string
	Links        []link
}

type link struct{ Kind, Path string }

// Handler serves a list of a stored run's profiles, and pprof's own interface to each.
func Handler(store *results.Store) (http.Handler, error) {
	mux := http.NewServeMux()
	var rows []indexRow
	for c, cell := range store.Run.Cells {
		for plugin, series := range cell.Series {
			if series.Profile == nil || len(series.Profile.Sites) == 0 {
				continue
			}
			row := indexRow{Cell: cell.Title(), Plugin: store.Run.Plugins[plugin].Label}
			for _, k := range kinds {
				if _, profiled := series.Profile.Sites[k.name]; profiled {
					prefix := fmt.Sprintf("/%d/%d/%s", c, plugin, k.name)
					mux.Handle(prefix+"/",
						http.StripPrefix(prefix, lazily(filepath.Join(store.Dir, file(store.Run, &cell, plugin, k)))))
					row.Links = append(row.Links, link{k.name, prefix + "/flamegraph"})
				}
			}
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return nil, errors.New("the run has no profiles to serve: headroom profile makes them")
	}
	// Execute fails only if the browser has gone, and then there is no one to tell.
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _ = index.Execute(w, rows) })
	return mux, nil
}

// lazily opens a profile when it is first asked for, as a run can have thousands.
func lazily(path string) http.HandlerFunc {
	open := sync.OnceValues(func() (http.Handler, error) { return pprofInterface(path) })
	return func(w http.ResponseWriter, r *http.Request) {
		if handler, err := open(); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			handler.ServeHTTP(w, r)
		}
	}
}

// driving is held while pprof's driver runs, because its options are global.
var driving sync.Mutex

func pprofInterface(path string) (http.Handler, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	driving.Lock()
	defer driving.Unlock()
	mux := http.NewServeMux()
	return mux, driver.PProf(&driver.Options{
		Flagset: flags{flag.NewFlagSet("pprof", flag.ContinueOnError)}, Fetch: fetched{p}, UI: silent{},
		HTTPServer: func(args *driver.HTTPServerArgs) error {
			for pattern, handler := range args.Handlers {
				mux.Handle(pattern, handler)
			}
			return nil
		},
	})
}

// flags gives pprof's driver the flags that ask for its web interface. The address in them is never listened on,
// because pprofInterface takes the handlers and serves them itself.
type flags struct{ *flag.FlagSet }

func (f flags) Parse(func()) []string {
	// The driver has defined these flags, so they parse.
	_ = f.FlagSet.Parse([]string{"-http=localhost:0", "-no_browser", "-symbolize=none", "profile"})
	return f.Args()
}
func (flags) StringList(string, string, string) *[]*string { return new([]*string) }
func (flags) ExtraUsage() string                           { return "" }
func (flags) AddExtraUsage(string)                         {}

type fetched struct{ profile *profile.Profile }

func (f fetched) Fetch(string, time.Duration, time.Duration) (*profile.Profile, string, error) {
	return f.profile, "", nil
}

// silent keeps the driver off the terminal.
type silent struct{}

func (silent) ReadLine(string) (string, error)     { return "", io.EOF }
func (silent) Print(...any)                        {}
func (silent) PrintErr(...any)                     {}
func (silent) IsTerminal() bool                    { return false }
func (silent) WantBrowser() bool                   { return false }
func (silent) SetAutoComplete(func(string) string) {}
