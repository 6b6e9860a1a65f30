// Package table writes rows of untrusted text for a terminal or as Markdown.
package table

import (
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/headroom/headroom/internal/display"
)

// Table is rows under a head. Head may be nil if the table is written only as plain text.
type Table struct {
	Head []string
	Rows [][]string
}

// Add appends a row.
func (t *Table) Add(row ...string) { t.Rows = append(t.Rows, row) }

// Text returns the table in aligned columns, with each line indented.
func (t Table) Text(indent string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows := t.Rows
	if t.Head != nil {
		rows = append([][]string{t.Head}, rows...)
	}
	for _, row := range rows {
		fmt.Fprintln(columns, indent+join(row, "\t", OneLine))
	}
	_ = columns.Flush() // Writing to a Builder cannot fail.
	return trailingSpace.ReplaceAllString(text.String(), "")
}

// Markdown returns the table as GitHub writes one.
func (t Table) Markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "| %s |\n|%s\n", join(t.Head, " | ", Escape), strings.Repeat("---|", len(t.Head)))
	for _, row := range t.Rows {
		fmt.Fprintf(&text, "| %s |\n", join(row, " | ", Escape))
	}
	return text.String()
}

func join(row []string, separator string, write func(string) string) string {
	written := make([]string, len(row))
	for i, text := range row {
		written[i] = write(text)
	}
	return strings.Join(written, separator)
}

// OneLine returns text without line breaks, tabs or other control characters.
func OneLine(text string) string { return display.Text(strings.Join(strings.Fields(text), " ")) }

var (
	trailingSpace = regexp.MustCompile(`(?m) +$`)
	markup        = regexp.MustCompile("[\\\\`*_\\[\\]|~$#]")
	listMarker    = regexp.MustCompile(`^(\d*)([-+.)])(\s|-)`)
	// GitHub makes links and mentions even of escaped text, but not across a word joiner.
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
		"@", "@&#8288;", "://", ":&#8288;//", "www.", "www&#8288;.")
)

// Escape returns one line of Markdown that reads as text does.
func Escape(text string) string {
	return entities.Replace(listMarker.ReplaceAllString(markup.ReplaceAllString(OneLine(text), `\$0`), `$1\$2$3`))
}
