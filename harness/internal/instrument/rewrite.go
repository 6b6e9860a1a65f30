package instrument

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/schedule"
)

// control is the name under which a rewritten file imports package control.
const control = "headroomControl"

var swappedImports = map[string]string{"sync": "sync", "sync/atomic": "atomic", "hash/maphash": "maphash"}

func standIn(name string) string { return strconv.Quote(module + "/" + standIns + "/" + name) }

// exports reads the types of packages from what the toolchain compiled.
type exports struct {
	types.Importer
	failure error
}

func newExports(packages map[string]*listed) *exports {
	return &exports{Importer: importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		if packages[path] == nil {
			return nil, os.ErrNotExist
		}
		return os.Open(packages[path].Export)
	})}
}

// Import returns an error where the standard importer would panic, as it does at the format of a newer toolchain.
func (e *exports) Import(path string) (imported *types.Package, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil && e.failure == nil {
			e.failure = err
		}
	}()
	return e.Importer.Import(path)
}

var errNewerToolchain = fmt.Errorf("the Go toolchain on PATH is newer than %s, which built headroom: "+
	"build headroom again with it, or set GOTOOLCHAIN=%[1]s", version.Lang(runtime.Version())+".0")

// rewrite returns the files of a package that need changing, by name, and the package's sites.
func rewrite(p *listed, imports *exports) (rewritten map[string][]byte, sites []schedule.Site, err error) {
	positions := token.NewFileSet()
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	var files []*ast.File
	var editors []*editor
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		source, err := os.ReadFile(filepath.Join(p.Dir, name))
		if err != nil {
			return nil, nil, err
		}
		file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, errors.Join(errNewerToolchain, err)
		}
		files = append(files, file)
		text := document{positions: positions.File(file.Pos()), source: source}
		editors = append(editors, &editor{document: text, pkg: p, info: info, file: file})
	}
	// The package has compiled, so an error is about the types that it takes from C, or about a newer Go.
	config := types.Config{Importer: imports, FakeImportC: true, Error: func(error) {}}
	_, err = config.Check(p.ImportPath, positions, files, info)
	if imports.failure != nil || err != nil && len(p.CgoFiles) == 0 {
		return nil, nil, errors.Join(errNewerToolchain, imports.failure, err)
	}

	rewritten, pins := map[string][]byte{}, pinsAmong(editors)
	for _, e := range editors {
		e.pins = pins
		if source := e.run(); source != "" {
			rewritten[e.positions.Name()] = []byte(source)
		}
		slices.Reverse(e.sites)
		sites = append(sites, e.sites...)
	}
	return rewritten, sites, nil
}

// editor rewrites one file.
type editor struct {
	document
	pkg  *listed
	info *types.Info
	file *ast.File

	// inSelect marks the sends and receives that are the cases of a select.
	inSelect map[ast.Node]bool
	// pins maps each function that the package links to the runtime's procPin or procUnpin to "Pin" or "Unpin".
	pins map[string]string
	// keeps holds declarations to append to the file, so that an import stays in use after its names are swapped.
	keeps string
	sites []schedule.Site
}

// run returns the rewritten source, or "" if nothing needs changing. It visits each node after its children, so
// their text is already rewritten.
func (e *editor) run() string {
	nodes := slices.Collect(ast.Preorder(e.file))
	e.inSelect = casesAmong(nodes)
	for _, node := range slices.Backward(nodes) {
		e.rewriteNode(node)
	}
	if len(e.edits) == 0 {
		return ""
	}
	e.set(e.file.Name, "%s; import %s %s", e.file.Name.Name, control, standIn("control"))
	source := e.between(e.file.FileStart, e.file.FileEnd) + e.keeps + "\nvar _ = " + control + ".Gosched\n"
	return e.withGenerics(strings.TrimPrefix(source, "\ufeff"))
}

var buildConstraint = regexp.MustCompile(`(?m)^//go:build `)

// withGenerics lets a file of an old module call the stand-ins. The file has been
// chosen for the build, so its own constraint has done its work. Go 1.21 is the
// last version in which a loop's variables keep their old meaning.
func (e *editor) withGenerics(source string) string {
	isOld := version.Compare("go"+e.pkg.Module.GoVersion, "go1.18") < 0
	if !isOld || e.file.GoVersion != "" {
		return source
	}
	return "//go:build go1.21\n\n//line :1:1\n" + buildConstraint.ReplaceAllString(source, "// was ")
}

func (e *editor) rewriteNode(node ast.Node) {
	switch node := node.(type) {
	case *ast.ImportSpec:
		imported, _ := strconv.Unquote(node.Path.Value)
		if name, swapped := swappedImports[imported]; swapped {
			e.set(node.Path, "%s", standIn(name))
		}
	case *ast.SelectorExpr:
		e.swapName(node)
	case *ast.CallExpr:
		e.rewriteCall(node)
	case *ast.AssignStmt:
		e.noteKeys(node)
		e.splitAssignment(node)
	case *ast.IncDecStmt:
		e.splitUpdate(node, node.X, node.Tok.String()[:1], "1")
	case *ast.RangeStmt:
		e.rewriteRange(node)
	case *ast.GoStmt:
		e.rewriteGo(node)
	case *ast.SendStmt:
		e.rewriteSend(node)
	case *ast.UnaryExpr:
		e.rewriteReceive(node)
	case *ast.SelectStmt:
		e.rewriteSelect(node)
	}
}

// swaps lists, for each package, the names that get a stand-in because they behave differently from run to run. The
// field keep is another name of that package, which the rewritten file mentions so that the import stays in use.
var swaps = map[string]struct{ names, keep string }{
	"runtime": {"Gosched GOMAXPROCS NumCPU", "GC"},
	"maps":    {"All Keys Values", "Clone[map[int]int]"},
	"time":    {"Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker Timer Ticker", "Second"},
	"context": {
		"WithCancel WithCancelCause WithDeadline WithDeadlineCause WithTimeout WithTimeoutCause AfterFunc", "Canceled",
	},
	"math/rand":    {"", "Int"},
	"math/rand/v2": {"N", "Int"},
}

func (e *editor) swapName(selector *ast.SelectorExpr) {
	qualifier, _ := selector.X.(*ast.Ident)
	imported, isPackage := e.info.Uses[qualifier].(*types.PkgName)
	if !isPackage {
		return
	}
	pkg, name := imported.Imported().Path(), selector.Sel.Name
	_, isFunction := e.info.Uses[selector.Sel].(*types.Func)
	drawsFromGlobal := isFunction && !strings.HasPrefix(name, "New")
	switch {
	case pkg == "context" && name == "AfterFunc":
		name = "AfterContext"
	case slices.Contains(strings.Fields(swaps[pkg].names), name):
	case pkg == "math/rand/v2" && drawsFromGlobal:
		name = "Rand." + name
	case pkg == "math/rand" && drawsFromGlobal:
		name = "OldRand." + name
	default:
		return
	}
	e.keeps += "\nvar _ = " + qualifier.Name + "." + swaps[pkg].keep
	e.set(selector, "%s.%s", control, name)
}

// callee returns what a call names, or nil.
func (e *editor) callee(call *ast.CallExpr) types.Object {
	function := ast.Unparen(call.Fun)
	switch instance := function.(type) {
	case *ast.IndexExpr:
		function = instance.X
	case *ast.IndexListExpr:
		function = instance.X
	}
	switch function := function.(type) {
	case *ast.Ident:
		return e.info.Uses[function]
	case *ast.SelectorExpr:
		return e.info.Uses[function.Sel]
	}
	return nil
}

func (e *editor) rewriteCall(call *ast.CallExpr) {
	switch callee := e.callee(call).(type) {
	case *types.Builtin:
		if callee.Name() == "close" {
			e.set(call.Fun, "%s.Close", control)
			e.set(call.Args[0], "%s", e.at(call.Args[0]))
		}
	case *types.Func:
		if pin := e.pins[callee.Name()]; pin != "" && callee.Pkg().Path() == e.pkg.ImportPath {
			e.set(call.Fun, "%s.Proc%s", control, pin)
		} else if synchronizes(callee) {
			e.set(call.Fun, "%s", e.at(call.Fun))
		}
	}
}

var linkToPin = regexp.MustCompile(`(?m)^//go:linkname (\w+) \S*proc(Pin|Unpin)\b`)

func pinsAmong(editors []*editor) map[string]string {
	pins := map[string]string{}
	for _, e := range editors {
		for _, link := range linkToPin.FindAllSubmatch(e.source, -1) {
			pins[string(link[1])] = string(link[2])
		}
	}
	return pins
}

// synchronizes reports whether a function is an atomic operation or takes a lock, even a lock of the plugin's own
// type. Unlocks are left out, because reaching one shows nothing that reaching its lock has not.
func synchronizes(f *types.Func) bool {
	isMethod := f.Signature().Recv() != nil
	switch name := f.Name(); {
	case f.Pkg() == nil || strings.HasSuffix(name, "Unlock"):
		return false
	case f.Pkg().Path() == "sync/atomic":
		return true
	case f.Pkg().Path() == "sync":
		return isMethod
	default:
		return isMethod && slices.Contains([]string{"Lock", "RLock", "TryLock", "TryRLock"}, name)
	}
}

// at records an expression as a site, and returns the expression wrapped in a call that tells the scheduler when the
// site is reached.
func (e *editor) at(value ast.Expr) string {
	name := e.positions.Name()
	site := schedule.Site{
		Mark:      crc32.ChecksumIEEE(fmt.Appendln(nil, e.pkg.ImportPath, name, e.positions.Offset(value.End()))),
		File:      filepath.Base(e.pkg.Dir) + "/" + name,
		Line:      e.positions.Line(value.End()),
		InLibrary: e.pkg.Module.downloaded(),
	}
	e.sites = append(e.sites, site)
	return fmt.Sprintf("%s.At(%d, %s)", control, site.Mark, e.text(value))
}

// core returns the underlying type of an expression. For a type parameter it is that of the first type which is allowed.
func (e *editor) core(x ast.Expr) types.Type {
	if t := e.info.TypeOf(x); t != nil {
		return coreOf(t)
	}
	return nil
}

func coreOf(t types.Type) types.Type {
	switch t := t.Underlying().(type) {
	case *types.Union:
		return coreOf(t.Term(0).Type())
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if core := coreOf(embedded); !types.IsInterface(core) {
				return core
			}
		}
	}
	return t.Underlying()
}
