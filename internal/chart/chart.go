// Package chart draws charts as SVG files that stand alone, in a size whose
// text can be read on a phone.
package chart

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width      vg.Length = 360
	plotHeight vg.Length = 215
	axisHeight vg.Length = 20
	margin     vg.Length = 8
	// laneHeight is the height that each Line takes within a row.
	laneHeight vg.Length = 7
)

// mostMarks is how many points of a line can each have a mark.
const mostMarks = 14

var (
	gridColor = color.Gray{0xE6}
	ruleColor = color.Gray{0x99}
)

// Chart is one picture. Its text is escaped, so it may come from an untrusted source.
type Chart struct {
	Title string
	X, Y  Axis // Y is the axis of the values.
	Lines []Line
	// Rows, if there are any, take the place of X: the values then run to the
	// right, and a point's X is the number of its row.
	Rows []string
	// Level, unless nil, is a line through the whole chart.
	Level *Level
}

// Line is a named series of points. One with no name is left out of the legend.
type Line struct {
	Name   string
	Style  Style
	Points []Point
}

// Point is a value Y, with an interval if Low is below High and both are finite.
type Point struct{ X, Y, Low, High float64 }

// Level is a value to compare the points with.
type Level struct {
	Name  string
	Style Style
	Value float64
}

// SVG draws the chart, as an svg element that is also a whole file.
func (c Chart) SVG() string {
	p, height := c.plot()
	head := c.heading()
	height += head.height + lineHeight + 2*margin

	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), margin, -margin, margin, -margin)
	head.draw(area)
	area = draw.Crop(area, 0, 0, 0, -head.height)
	below := c.Y
	if c.Rows == nil {
		below, area = c.X, draw.Crop(area, 0, 0, 0, -lineHeight-4)
		caption(area, vg.Point{X: area.Min.X, Y: area.Max.Y + 6}, draw.XLeft, c.Y.Label)
	}
	caption(area, vg.Point{X: area.Center().X, Y: area.Min.Y}, draw.XCenter, below.Label)
	p.Draw(draw.Crop(area, 0, 0, lineHeight, 0))
	var file strings.Builder
	_, _ = canvas.WriteTo(&file) // Writing to a Builder cannot fail.

	// The library's opening of the file is replaced, because it has no title, no background and no fallback font.
	_, drawing, _ := strings.Cut(file.String(), "<g ")
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="%gpt" height="%gpt" viewBox="0 0 %[1]g %[2]g">
<title>%s</title>
<style>text{font-family:"Liberation Sans",Arial,Helvetica,sans-serif!important}path{stroke-linejoin:round}</style>
<rect width="100%%" height="100%%" fill="#fff"/>
<g %s`, float64(width), float64(height), html.EscapeString(clean(c.Title)), drawing)
}

// ShareScale gives charts that stand side by side the same axis of values.
func ShareScale(charts []Chart) {
	var all []float64
	for _, c := range charts {
		_, ys := c.extent()
		all = append(all, ys...)
	}
	for i := range charts {
		charts[i].Y.sharedValues = all
	}
}

// extent returns the values that each axis must hold.
func (c Chart) extent() (xs, ys []float64) {
	for _, line := range c.Lines {
		for _, point := range line.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
			if c.hasInterval(point) {
				ys = append(ys, point.Low, point.High)
			}
		}
	}
	if c.Level != nil {
		ys = append(ys, c.Level.Value)
	}
	return xs, ys
}

func (c Chart) plot() (*plot.Plot, vg.Length) {
	xs, ys := c.extent()
	p := plot.New()
	p.BackgroundColor = nil
	if c.Rows == nil {
		c.X.fit(&p.X, xs)
		c.Y.fit(&p.Y, ys)
		p.Add(lines(c))
		return p, plotHeight
	}
	c.Y.fit(&p.X, ys)
	p.HideY()
	p.Y.Min, p.Y.Max = 0, 1
	p.Add(rows(c))
	return p, vg.Length(len(c.Rows))*rows(c).height() + axisHeight
}

func (c Chart) hasInterval(p Point) bool {
	return p.Low < p.High && c.Y.holds(p.Low) && c.Y.holds(p.High)
}

// lines is the [plot.Plotter] of a chart with an X axis.
type lines Chart

func (c lines) Plot(area draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&area)
	across := func(style draw.LineStyle, value float64) {
		area.StrokeLine2(style, area.Min.X, y(value), area.Max.X, y(value))
	}
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		across(draw.LineStyle{Color: gridColor, Width: 0.6}, tick.Value)
	}
	for _, line := range c.Lines {
		var path []vg.Point
		for _, point := range line.Points {
			if !c.X.holds(point.X) || !c.Y.holds(point.Y) {
				continue
			}
			at := vg.Point{X: x(point.X), Y: y(point.Y)}
			if Chart(c).hasInterval(point) {
				line.Style.whisker(area, vg.Point{X: at.X, Y: y(point.Low)}, vg.Point{X: at.X, Y: y(point.High)},
					vg.Point{X: 3})
			}
			// A dense line gets a mark at every eighth point, so that it can be told from others without its
			// colour.
			if len(line.Points) <= mostMarks || len(path)%8 == 6 {
				line.Style.mark(area, at)
			}
			path = append(path, at)
		}
		area.StrokeLines(line.Style.stroke(), path)
	}
	if c.Level != nil && c.Y.holds(c.Level.Value) {
		across(c.Level.Style.stroke(), c.Level.Value)
	}
}

// rows is the [plot.Plotter] of a chart with Rows. A row's name stands above
// its points, since beside them it would leave a phone no room.
type rows Chart

func (c rows) height() vg.Length { return lineHeight + vg.Length(len(c.Lines))*laneHeight + 6 }

func (c rows) Plot(area draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&area)
	top := func(row float64) vg.Length { return area.Max.Y - vg.Length(row)*c.height() }
	for row, name := range c.Rows {
		upper, lower := top(float64(row))-lineHeight, top(float64(row+1))+2
		area.FillPolygon(color.Gray{0xF5}, []vg.Point{
			{X: area.Min.X, Y: upper}, {X: area.Max.X, Y: upper}, {X: area.Max.X, Y: lower}, {X: area.Min.X, Y: lower},
		})
		for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
			area.StrokeLine2(draw.LineStyle{Color: color.Gray{0xD8}, Width: 0.6}, x(tick.Value), upper, x(tick.Value), lower)
		}
		if c.Level != nil && c.Y.holds(c.Level.Value) {
			area.StrokeLine2(c.Level.Style.stroke(), x(c.Level.Value), upper, x(c.Level.Value), lower)
		}
		area.FillText(body, vg.Point{X: area.Min.X, Y: upper + 1}, shorten(body, name, area.Size().X))
	}
	for lane, line := range c.Lines {
		for _, point := range line.Points {
			y := top(point.X) - lineHeight - 2 - (vg.Length(lane)+0.5)*laneHeight
			if Chart(c).hasInterval(point) {
				line.Style.whisker(area, vg.Point{X: x(point.Low), Y: y}, vg.Point{X: x(point.High), Y: y}, vg.Point{Y: 2.5})
			}
			if c.Y.holds(point.Y) {
				line.Style.mark(area, vg.Point{X: x(point.Y), Y: y})
			}
		}
	}
}

// whisker draws an interval, with a cap at each end that extends by halfCap to either side.
func (s Style) whisker(area draw.Canvas, low, high, halfCap vg.Point) {
	area.StrokeLines(draw.LineStyle{Color: s.color, Width: 1},
		[]vg.Point{low.Sub(halfCap), low.Add(halfCap), low, high, high.Sub(halfCap), high.Add(halfCap)})
}
