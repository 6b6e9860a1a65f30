package chart

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// Axis is a scale. A linear one starts at zero.
type Axis struct {
	Label string
	Log   bool
	// Format writes the value at a tick. Nil writes a plain number.
	Format func(float64) string
	// Ticks replaces the round values that the axis would choose.
	Ticks []float64

	sharedValues []float64 // sharedValues are the values of the other charts that share this axis.
}

// A value outside these bounds is not drawn, because no scale could show it.
const smallest, largest = 1e-12, 1e18

func (a Axis) holds(v float64) bool { return v < largest && (v > smallest || v >= 0 && !a.Log) }

// fit sets the range, the scale and the ticks of target to suit the values.
func (a Axis) fit(target *plot.Axis, values []float64) {
	values = slices.DeleteFunc(slices.Concat(values, a.Ticks, a.sharedValues), func(v float64) bool { return !a.holds(v) })
	if len(values) == 0 || slices.Max(values) <= smallest {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	var ticks []float64
	if a.Log {
		target.Scale = plot.LogScale{}
		margin := max(math.Pow(high/low, 0.04), 1.05)
		target.Min, target.Max = low/margin, high*margin
		if a.Ticks == nil {
			ticks = logTicks(target)
		}
	} else {
		target.Min, target.Max = 0, high*1.04
		ticks = linearTicks(0, target.Max)
	}
	if a.Ticks != nil {
		ticks = spaced(a.Ticks, target)
	}
	var marks plot.ConstantTicks
	for _, tick := range ticks {
		label := strconv.FormatFloat(tick, 'g', 6, 64)
		if a.Format != nil {
			label = trailingZeros.ReplaceAllString(a.Format(tick), "$1$2$3")
		}
		marks = append(marks, plot.Tick{Value: tick, Label: label})
	}
	target.Tick.Marker, target.Tick.Label.Font, target.Tick.Length = marks, body.Font, 4
	target.Padding, target.Color, target.Tick.Color = 0, ruleColor, ruleColor
}

const mostTicks = 6

func linearTicks(low, high float64) (ticks []float64) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/mostTicks)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > mostTicks {
			step *= factor
		}
	}
	for n := math.Ceil(low / step); n*step <= high; n++ {
		ticks = append(ticks, n*step)
	}
	return ticks
}

// logTicks returns the densest round values that fit.
func logTicks(axis *plot.Axis) (ticks []float64) {
	if axis.Max/axis.Min < 5 {
		return linearTicks(axis.Min, axis.Max)
	}
	for _, digits := range [][]float64{{1, 2, 5}, {1, 3}, {1}} {
		ticks = nil
		for power := math.Floor(math.Log10(axis.Min)); power <= math.Log10(axis.Max); power++ {
			for _, digit := range digits {
				if tick := digit * math.Pow(10, power); tick >= axis.Min && tick <= axis.Max {
					ticks = append(ticks, tick)
				}
			}
		}
		if len(ticks) <= mostTicks+1 {
			break
		}
	}
	return spaced(ticks, axis)
}

// spaced leaves out each tick whose label would touch the previous one.
func spaced(ticks []float64, axis *plot.Axis) (kept []float64) {
	for _, tick := range ticks {
		if len(kept) == 0 || axis.Norm(tick)-axis.Norm(kept[len(kept)-1]) > 0.105 {
			kept = append(kept, tick)
		}
	}
	return kept
}

// trailingZeros matches the needless zeros in labels such as "2.00M" and "1.50µs".
var trailingZeros = regexp.MustCompile(`(?:(\.\d*[1-9])0+|(\d)\.0+)(\D*)$`)
