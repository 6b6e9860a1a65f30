package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how one line looks.
type Style struct {
	color  color.RGBA
	shape  draw.GlyphDrawer // shape is nil if the line has no marks.
	width  vg.Length
	dashes []vg.Length
}

// The colours are Okabe and Ito's, which the colour-blind can tell apart. As
// the two lists differ in length, no two of the first 42 plugins look alike.
var (
	colors = []color.RGBA{
		{0xD5, 0x5E, 0x00, 0xFF}, {0x00, 0x72, 0xB2, 0xFF}, {0x00, 0x9E, 0x73, 0xFF}, {0xCC, 0x79, 0xA7, 0xFF},
		{0xE6, 0x9F, 0x00, 0xFF}, {0x56, 0xB4, 0xE9, 0xFF}, {0x00, 0x00, 0x00, 0xFF},
	}
	shapes = []draw.GlyphDrawer{
		draw.BoxGlyph{}, draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.SquareGlyph{}, draw.RingGlyph{},
		draw.TriangleGlyph{},
	}
)

// Plugin returns the style of a run's nth plugin, counting from 0.
func Plugin(n int) Style {
	return Style{color: colors[n%len(colors)], shape: shapes[n%len(shapes)], width: 1.6}
}

// Reference is the style of what plugins are measured against, such as the floor.
var Reference = Style{
	color:  color.RGBA{0x70, 0x70, 0x70, 0xFF},
	shape:  draw.CrossGlyph{},
	width:  1,
	dashes: []vg.Length{4, 3},
}

// Plain returns the style without marks, for a line of many points.
func (s Style) Plain() Style {
	s.shape = nil
	return s
}

// Dotted returns the style with dots for a line, and upright crosses for marks.
func (s Style) Dotted() Style {
	s.dashes, s.shape = []vg.Length{1, 2}, draw.PlusGlyph{}
	return s
}

// Thin returns the style without marks, and with a hairline.
func (s Style) Thin() Style {
	s.width = 0.5
	return s.Plain()
}

// Hex returns the colour as in CSS.
func (s Style) Hex() string { return fmt.Sprintf("#%02X%02X%02X", s.color.R, s.color.G, s.color.B) }

func (s Style) stroke() draw.LineStyle {
	return draw.LineStyle{Color: s.color, Width: s.width, Dashes: s.dashes}
}

func (s Style) mark(c draw.Canvas, at vg.Point) {
	if s.shape != nil {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: s.color, Radius: 3.2, Shape: s.shape}, at)
	}
}
