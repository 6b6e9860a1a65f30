package chart

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/headroom/headroom/internal/display"
)

const (
	lineHeight vg.Length = 15
	keyWidth   vg.Length = 20
	textWidth            = width - 2*margin
)

var body, title = lettering(11), lettering(13)

func lettering(size vg.Length) text.Style {
	return text.Style{
		Color:   color.Black,
		Handler: plot.DefaultTextHandler,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
	}
}

// caption writes the label of an axis. The library's own labels stand on their
// side, and on a log scale take room from the plot.
func caption(area draw.Canvas, at vg.Point, align text.XAlignment, label string) {
	style := body
	style.XAlign, style.Color = align, color.Gray{0x55}
	area.FillText(style, at, shorten(style, label, textWidth))
}

// heading is a chart's title and legend, which flow like text.
type heading struct {
	title  []string
	keys   []key
	height vg.Length
}

type key struct {
	Line
	right, down vg.Length // These are the distances from the top left corner.
}

func (c Chart) heading() (h heading) {
	for word := range strings.FieldsSeq(clean(c.Title)) {
		if last := len(h.title) - 1; last >= 0 && title.Width(h.title[last]+" "+word) <= textWidth {
			h.title[last] += " " + word
		} else {
			h.title = append(h.title, shorten(title, word, textWidth))
		}
	}
	h.height = vg.Length(len(h.title)+1)*lineHeight + 2
	named := slices.DeleteFunc(slices.Clone(c.Lines), func(line Line) bool { return line.Name == "" })
	if c.Level != nil {
		named = slices.Insert(named, 0, Line{Name: c.Level.Name, Style: c.Level.Style.Plain()})
	}
	var right vg.Length
	for _, line := range named {
		line.Name = shorten(body, line.Name, textWidth-keyWidth)
		size := keyWidth + body.Width(line.Name)
		if right+size > textWidth {
			right, h.height = 0, h.height+lineHeight
		}
		h.keys = append(h.keys, key{line, right, h.height})
		right += size + 10
	}
	h.height += 6
	return h
}

func (h heading) draw(area draw.Canvas) {
	for i, line := range h.title {
		area.FillText(title, vg.Point{X: area.Min.X, Y: area.Max.Y - vg.Length(i+1)*lineHeight}, line)
	}
	for _, k := range h.keys {
		x, y := area.Min.X+k.right, area.Max.Y-k.down
		area.StrokeLine2(k.Style.stroke(), x, y+5.5, x+keyWidth-4, y+5.5)
		k.Style.mark(area, vg.Point{X: x + keyWidth/2 - 2, Y: y + 5.5})
		area.FillText(body, vg.Point{X: x + keyWidth, Y: y}, k.Name)
	}
}

// clean turns a name into one line that has only characters which XML allows.
func clean(name string) string {
	return strings.NewReplacer("\uFFFE", "\uFFFD", "\uFFFF",
		"\uFFFD").Replace(display.Text(strings.Join(strings.Fields(name), " ")))
}

// shorten cuts the middle out of a long name, as paths differ at their ends.
func shorten(style text.Style, name string, room vg.Length) string {
	name = clean(name)
	letters := []rune(name)
	for keep := min(len(letters)/2, 100); style.Width(name) > room && keep > 0; keep-- {
		name = string(letters[:keep-1]) + "…" + string(letters[len(letters)-keep:])
	}
	return name
}
