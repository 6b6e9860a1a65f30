package instrument

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// document is the text of a file, with the edits made so far. Each line keeps its number.
type document struct {
	positions *token.File
	source    []byte
	// edits is sorted by position, and no two of them overlap.
	edits []edit
}

type edit struct {
	from, to token.Pos
	text     string
}

// within returns the range of the edits that lie between two positions.
func (d *document) within(from, to token.Pos) (first, end int) {
	byStart := func(e edit, at token.Pos) int { return cmp.Compare(e.from, at) }
	first, _ = slices.BinarySearchFunc(d.edits, from, byStart)
	end, _ = slices.BinarySearchFunc(d.edits, to, byStart)
	return first, end
}

func (d *document) original(from, to token.Pos) string {
	return string(d.source[d.positions.Offset(from):d.positions.Offset(to)])
}

// between returns a part of the text as it is now.
func (d *document) between(from, to token.Pos) string {
	var text strings.Builder
	first, end := d.within(from, to)
	for _, e := range d.edits[first:end] {
		text.WriteString(d.original(from, e.from) + e.text)
		from = e.to
	}
	return text.String() + d.original(from, to)
}

func (d *document) text(node ast.Node) string { return d.between(node.Pos(), node.End()) }

// replace puts new text in place of a range, which must not be empty. It overrides any edits inside that range.
func (d *document) replace(from, to token.Pos, format string, parts ...any) {
	text := fmt.Sprintf(format, parts...)
	if strings.Count(text, "\n") != strings.Count(d.original(from, to), "\n") {
		text += fmt.Sprintf("/*line :%d:1*/", d.positions.Line(to))
	}
	first, end := d.within(from, to)
	d.edits = slices.Replace(d.edits, first, end, edit{from, to, text})
}

func (d *document) set(node ast.Node, format string, parts ...any) {
	d.replace(node.Pos(), node.End(), format, parts...)
}
