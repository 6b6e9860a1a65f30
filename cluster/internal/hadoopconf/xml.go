package hadoopconf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/headroom/headroom/internal/textfile"
)

// xmlReader reads one file and all that it includes.
type xmlReader struct {
	set            *Set
	size, includes int
	embeddedAt     string // If the XML is a string in another file, this is the source of every property.
}

type xmlFile struct {
	*xmlReader
	*xml.Decoder
	path  string
	depth int // The file is this many includes deep.
}

var laterVersion = regexp.MustCompile(`^(\s*<\?xml\s+version\s*=\s*["'])1\.1`)

func (r *xmlReader) read(path string, text []byte, depth int) error {
	// Go's decoder refuses version 1.1, which differs only in the characters that it allows.
	text = laterVersion.ReplaceAll(text, []byte("${1}1.0"))
	f := xmlFile{r, xml.NewDecoder(bytes.NewReader(text)), path, depth}
	f.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // Package textfile has already decoded it.
		}
		return charset.NewReaderLabel(label, input)
	}
	for roots := 0; ; {
		token, err := f.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.malformed(err)
		}
		if doctype, ok := token.(xml.Directive); ok {
			if err := f.declareEntities(doctype, text); err != nil {
				return err
			}
		}
		if start, ok := token.(xml.StartElement); ok {
			if strings.EqualFold(start.Name.Local, "html") && r.embeddedAt == "" {
				return fmt.Errorf("%s is an HTML page, not a configuration", path)
			}
			if start.Name.Local == "allocations" && r.embeddedAt == "" {
				return otherScheduler(path, "the Fair Scheduler")
			}
			if roots++; roots > 1 && r.embeddedAt == "" {
				return fmt.Errorf("%s: the XML has several root elements: put the properties inside one <configuration>",
					f.source())
			}
			if err := f.element(start, 0); err != nil {
				return err
			}
		}
	}
}

func (f xmlFile) source() string {
	if f.embeddedAt != "" {
		return f.embeddedAt
	}
	line, _ := f.InputPos()
	return fmt.Sprintf("%s:%d", f.path, line)
}

func (f xmlFile) malformed(err error) error {
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(strings.Replace(syntax.Msg, "unexpected EOF", "the file is cut short", 1))
	}
	return fmt.Errorf("%s: bad XML: %w", f.source(), err)
}

func (f xmlFile) element(start xml.StartElement, nesting int) error {
	switch {
	case nesting > maxNesting:
		return fmt.Errorf("%s: elements are nested deeper than the limit of %d", f.source(), maxNesting)
	case start.Name.Local == "property":
		return f.property(start)
	case start.Name.Local == "include":
		return f.include(start, nesting)
	}
	return f.children(func(child xml.StartElement) error { return f.element(child, nesting+1) })
}

// children reads to the end of the open element. visit must consume each child.
func (f xmlFile) children(visit func(xml.StartElement) error) error {
	for {
		token, err := f.Token()
		if err != nil {
			return f.malformed(err)
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.StartElement:
			if err := visit(token); err != nil {
				return err
			}
		}
	}
}

func (f xmlFile) property(start xml.StartElement) error {
	source := f.source()
	name, value, final := attribute(start, "name"), attribute(start, "value"), attribute(start, "final")
	err := f.children(func(child xml.StartElement) error {
		switch child.Name.Local {
		case "name":
			return f.malformed(f.DecodeElement(&name, &child))
		case "value":
			return f.malformed(f.DecodeElement(&value, &child))
		case "final":
			return f.malformed(f.DecodeElement(&final, &child))
		}
		return f.malformed(f.Skip())
	})
	f.set.Put(name, Property{Value: value, Source: source, final: final == "true"})
	return err
}

func (f xmlFile) include(start xml.StartElement, nesting int) error {
	source, path := f.source(), strings.TrimPrefix(attribute(start, "href"), "file://")
	f.includes++
	switch {
	case path == "" || strings.Contains(path, "://"):
		return fmt.Errorf("%s: an include needs the href of a local file, not %q", source, path)
	case f.depth == maxIncludeDepth:
		return fmt.Errorf("%s: includes are nested deeper than the limit of %d: does %s include itself?",
			source, maxIncludeDepth, path)
	case f.includes > maxIncludes:
		return fmt.Errorf("%s: more includes than the limit of %d", source, maxIncludes)
	case !filepath.IsAbs(path):
		path = filepath.Join(filepath.Dir(f.path), path)
	}

	text, missing := textfile.Read(path, MaxFileBytes)
	f.size += len(text)
	switch {
	case f.size > MaxFileBytes:
		return fmt.Errorf("%s: with its includes the file is larger than the limit of %d MiB", source, MaxFileBytes>>20)
	case missing == nil:
		if err := f.read(path, text, f.depth+1); err != nil {
			return err
		}
	case !errors.Is(missing, fs.ErrNotExist):
		return fmt.Errorf("%s: include: %w", source, missing)
	}

	err := f.children(func(child xml.StartElement) error {
		if child.Name.Local != "fallback" || missing == nil {
			return f.malformed(f.Skip())
		}
		missing = nil
		return f.element(child, nesting+1)
	})
	if err == nil && missing != nil {
		return fmt.Errorf("%s: include with no fallback: %w", source, missing)
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, each := range element.Attr {
		if each.Name.Local == name {
			return each.Value
		}
	}
	return ""
}
