// Package hadoopconf reads Hadoop properties from the files that operators
// have, and looks them up by the rules of Hadoop's Configuration class.
package hadoopconf

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"

	"github.com/headroom/headroom/internal/textfile"
)

// MaxFileBytes bounds a file with all that it includes.
const MaxFileBytes = 32 << 20

const (
	maxIncludeDepth  = 16
	maxIncludes      = 1000
	maxNesting       = 200 // This bounds the depth of XML elements and JSON values.
	maxSubstitutions = 20  // This bounds the substitutions in one value, as Hadoop does.
	maxSubstituted   = 32 << 20
)

// Property is a value and where it was given.
type Property struct {
	Value  string
	Source string // It names a file, with the line if that is known.
	// Overruled is the source of a later value that lost because this one is final.
	Overruled string

	layer       int    // This many files were read before the one that gave the value.
	literal     bool   // The value has no variables, even if it looks as if it had.
	environment string // This is the first ${env.NAME} that was expanded in the value.
	final       bool
	placeholder bool // The value is a template's reference, which only its vendor can resolve.
}

// Set holds properties by key. The zero value is empty.
type Set struct {
	properties  map[string]Property
	substituted int // Variables have added this many bytes so far.
	yarnKeys    int // A yarn.* key has been put this many times.
	layers      int // This many files have been read.
}

// Put replaces a property unless it is final. An empty value replaces nothing.
func (s *Set) Put(key string, p Property) {
	if s.properties == nil {
		s.properties = map[string]Property{}
	}
	key = plainKey(key)
	if strings.HasPrefix(key, "yarn.") {
		s.yarnKeys++
	}
	p.layer = s.layers
	switch old := s.properties[key]; {
	case old.final:
		if p.Value != "" && p.Value != old.Value {
			old.Overruled = p.Source
		}
		p = old
	case p.Value == "":
		old.final = p.final
		p = old
	}
	s.properties[key] = p
}

// Force sets a value that the ResourceManager has in force. It replaces even a final value, and its variables are
// never expanded.
func (s *Set) Force(key, value, source string) {
	if s.properties == nil {
		s.properties = map[string]Property{}
	}
	s.properties[key] = Property{Value: value, Source: source, literal: true}
}

// Keys returns the keys that have a value, sorted.
func (s *Set) Keys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.properties)), func(key string) bool { return !s.Has(key) })
}

// Has reports whether key has a value.
func (s *Set) Has(key string) bool { return s.properties[key].Value != "" }

// Source returns where key was given.
func (s *Set) Source(key string) string { return s.properties[key].Source }

// Layer counts the files that were read before the one that gave key its value.
func (s *Set) Layer(key string) int { return s.properties[key].layer }

// Variables returns the keys that some value names in ${...}.
func (s *Set) Variables() map[string]bool {
	names := map[string]bool{}
	for _, p := range s.properties {
		for _, reference := range variable.FindAllString(p.Value, -1) {
			names[reference[2:len(reference)-1]] = true
		}
	}
	return names
}

var variable = regexp.MustCompile(`\$\{[^}$ ]+\}`)

// Environment returns the first ${env.NAME} from which key takes its value, or "" if there is none.
func (s *Set) Environment(key string) string {
	p, _ := s.Get(key)
	return p.environment
}

// Get returns a property with its variables expanded. An unknown variable is an error. Hadoop would leave it in the
// value, but no setting that is read here could use such a value.
func (s *Set) Get(key string) (Property, error) {
	p := s.properties[key]
	if p.placeholder {
		return p, fmt.Errorf("is the template placeholder %s: fill it in, or set the key in a further --config", p.Value)
	}
	for range maxSubstitutions {
		at := variable.FindStringIndex(p.Value)
		if at == nil || p.literal {
			return p, nil
		}
		reference := p.Value[at[0]:at[1]]
		value, defined := s.variable(reference[2 : len(reference)-1])
		// The variable's name is not shown, since a secret from the environment may have become part of it.
		if !defined && p.environment != "" {
			return p, fmt.Errorf("uses %s, and then a variable that is not defined", p.environment)
		}
		if !defined {
			return p, fmt.Errorf("uses %s, which is not defined", reference)
		}
		if p.environment == "" && strings.HasPrefix(reference, "${env.") {
			p.environment = reference
		}
		s.substituted += len(value)
		if s.substituted > maxSubstituted {
			return p, fmt.Errorf("takes the text from variables past the limit of %d MiB", maxSubstituted>>20)
		}
		p.Value = p.Value[:at[0]] + value + p.Value[at[1]:]
	}
	return p, fmt.Errorf("needs %d or more substitutions of ${...}: do its variables form a cycle?", maxSubstitutions)
}

func (s *Set) variable(name string) (value string, defined bool) {
	name, fromEnvironment := strings.CutPrefix(name, "env.")
	if !fromEnvironment {
		return s.properties[name].Value, s.Has(name) && !s.properties[name].placeholder
	}
	name, fallback, hasFallback := strings.Cut(name, "-")
	name, alsoIfEmpty := strings.CutSuffix(name, ":")
	value, defined = os.LookupEnv(name)
	if hasFallback && (!defined || alsoIfEmpty && value == "") {
		return fallback, true
	}
	return value, defined
}

// File is a configuration. It keeps its text once read, so that one from a pipe can be laid twice.
type File struct {
	Path string
	Text []byte // It is nil until the file has been read.
}

// Load reads the file's text, unless it has been read already.
func (f *File) Load() (err error) {
	if f.Text == nil {
		f.Text, err = textfile.Read(f.Path, MaxFileBytes)
	}
	return err
}

// Lay lays a file over s, and reports whether it has any yarn.* key.
func (s *Set) Lay(file File) (relevant bool, err error) {
	if err := file.Load(); err != nil {
		return false, err
	}
	if len(file.Text) > MaxFileBytes {
		return false, fmt.Errorf("%s is larger than the limit of %d MiB", file.Path, MaxFileBytes>>20)
	}
	before := s.yarnKeys
	err = s.read(file.Path, file.Text)
	return s.yarnKeys > before, err
}

func (s *Set) read(path string, text []byte) error {
	defer func() { s.layers++ }()
	start, extension := bytes.TrimSpace(text), strings.ToLower(filepath.Ext(path))
	switch {
	case bytes.HasPrefix(start, []byte("<")):
		return (&xmlReader{set: s, size: len(text)}).read(path, text, 0)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", path)
	case sectionHeading.Match(start) && extension != ".json":
		return s.readText(path, text)
	case bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")):
		return s.readJSON(path, text)
	case extension == ".yaml" || extension == ".yml":
		return s.readYAML(path, text)
	case (extension == ".xml" || extension == ".json") && len(start) == 0:
		return fmt.Errorf("%s is empty", path)
	case extension == ".xml" || extension == ".json":
		return fmt.Errorf("%s does not start as XML or JSON does, with <, { or [", path)
	}
	return s.readText(path, text)
}

// sectionHeading matches the heading with which an INI file starts. Java's syntax reads that as a key with no value.
var sectionHeading = regexp.MustCompile(`^\[ *\pL[\pL\pN ._-]*\][ \t]*[\r\n]`)

// readText reads a file in the syntax of Java's properties. It trims the values, since Hadoop reads no such file, and
// a space at the end of a line cannot be seen.
func (s *Set) readText(path string, text []byte) error {
	text = dataprocLine.ReplaceAll(text, []byte("$1"))
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, key := range loaded.Keys() {
		value, _ := loaded.Get(key)
		s.Put(key, Property{Value: strings.TrimSpace(value), Source: path})
	}
	return nil
}
