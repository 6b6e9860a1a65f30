package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/display"
	"github.com/headroom/headroom/internal/table"
)

// Text returns the verdict as one screen.
func (v *Verdict) Text() string {
	var text strings.Builder
	for _, paragraph := range v.Advice {
		text.WriteString(display.Paragraph("", paragraph) + "\n")
	}
	name := func(d *Design) string { return d.Label }
	if gapIn(v.run) == "" {
		var rows string
		rows, name = v.screenTable()
		text.WriteString(rows + "\n")
	}
	for _, d := range v.Designs {
		if name(d) != d.Label {
			text.WriteString(display.Paragraph(d.footnote(), d.Label))
		}
	}
	for _, note := range v.notes(name) {
		text.WriteString(display.Paragraph("- ", note))
	}
	if len(v.CannotSay) > 0 {
		text.WriteString("\nWhat this run cannot say:\n")
	}
	for _, limit := range v.CannotSay {
		text.WriteString(display.Paragraph("- ", limit))
	}
	for _, warning := range v.Warnings {
		text.WriteString(display.Paragraph("Warning: ", warning))
	}
	return text.String()
}

// screenTable returns the table for a terminal. The figures get the room that they need, and the names are shortened
// to fit the rest. It also returns the function that shortens the names, so that the notes can use the same ones.
func (v *Verdict) screenTable() (text string, name func(*Design) string) {
	const gap = "  "
	rows, figures := v.rows(), table.Table{Rows: slices.Clone(head[:])}
	var suffixes []string
	for _, r := range rows {
		figures.Add(r.figures...)
		suffixes = append(suffixes, r.suffix)
	}
	right := strings.Split(strings.TrimSuffix(figures.Text(""), "\n"), "\n")
	room := display.Columns - widest(right) - len(gap)

	name = func(d *Design) string {
		if d == v.baseline {
			return d.nameWithin(room - widest(suffixes))
		}
		return d.nameWithin(room)
	}
	names := []string{"", "design"}
	for _, r := range rows {
		names = append(names, table.OneLine(name(r.design))+r.suffix)
	}
	for i := range right {
		text += padded(names[i], widest(names)) + gap + right[i] + "\n"
	}
	return text, name
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, display.Width(line))
	}
	return width
}

// padded fills a text with spaces to a width in terminal columns. Package table would count characters, and some
// characters are two columns wide.
func padded(text string, width int) string {
	return text + strings.Repeat(" ", width-display.Width(text))
}

func (d *Design) footnote() string { return fmt.Sprintf("[%d] ", d.number+1) }

// nameWithin returns the design's label, shortened to a width if need be. A shortened label gets the number of a
// footnote, because two paths can end alike.
func (d *Design) nameWithin(width int) string {
	if display.Width(table.OneLine(d.Label)) <= width {
		return d.Label
	}
	brief := table.OneLine(strings.Replace(d.Label, "headroom-plugin-", "", 1))
	return d.footnote() + display.Tail(brief, width-len(d.footnote()))
}
