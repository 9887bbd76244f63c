package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Extent is the support of one summary feature in training: Low to High, without the Gaps.
type Extent struct {
	Column string  `json:"column"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	// Gaps are open intervals.
	Gaps   [][2]float64 `json:"gaps,omitempty"`
	Scaler Scaler       `json:"scaler"`
}

// tailGroupCount is the number of groups, at an edge or beside a gap, from which the local density is estimated.
const tailGroupCount = 20

// fitExtent fits to one feature's values, which come from groupCount independent groups. A new value lies beyond each
// edge with a probability of about tailProbability.
func fitExtent(column string, values []float64, groupCount int, tailProbability float64) Extent {
	const maxMarginFraction = 0.25 // Of the scaled range.
	rowsPerGroup := ceilDiv(len(values), groupCount)
	values = dropMissing(values)
	e := Extent{Column: column, Scaler: fitColumnScaler(values)}
	e.Low, e.High = e.Scaler.Center, e.Scaler.Center
	if e.Scaler.Knee > 0 {
		low, high := findInlierRange(values, sortDistinct(values))
		scaled := e.Scaler.scaleAll(slices.DeleteFunc(values, func(v float64) bool { return v < low || v > high }))
		slices.Sort(scaled)
		first, last := scaled[0], scaled[len(scaled)-1]

		// Beyond the extreme value, an exponential tail holds 1/groupCount of the mass, and decays by its mean excess.
		tailCount := max(min(tailGroupCount*rowsPerGroup, len(scaled)/4), 1)
		decayCount := max(-math.Log(tailProbability*float64(groupCount)), 1)
		lowExcess := scaled[tailCount] - stat.Mean(scaled[:tailCount], nil)
		highExcess := stat.Mean(scaled[len(scaled)-tailCount:], nil) - scaled[len(scaled)-tailCount-1]
		maxMargin := maxMarginFraction * (last - first)
		e.Low = min(e.Scaler.unscale(first-min(decayCount*lowExcess, maxMargin)), low)
		e.High = max(e.Scaler.unscale(last+min(decayCount*highExcess, maxMargin)), high)
		e.Gaps = findGaps(slices.Compact(scaled), tailGroupCount*rowsPerGroup, e.Scaler)
	}
	e.Low -= roundingTolerance * math.Abs(e.Low)
	e.High += roundingTolerance * math.Abs(e.High)
	return e
}

// findGaps returns the unscaled intervals between consecutive levels that are wider than the span of the
// neighborCount levels on either side. levels must be scaled, distinct and ascending.
func findGaps(levels []float64, neighborCount int, scaler Scaler) (gaps [][2]float64) {
	const (
		minWidth       = 0.1 // In standard deviations.
		marginFraction = 0.25
	)
	for i := neighborCount; i+1+neighborCount < len(levels); i++ {
		leftSpan := levels[i] - levels[i-neighborCount]
		rightSpan := levels[i+1+neighborCount] - levels[i+1]
		if levels[i+1]-levels[i] > max(leftSpan, rightSpan, minWidth) {
			start, end := levels[i]+marginFraction*leftSpan, levels[i+1]-marginFraction*rightSpan
			gaps = append(gaps, [2]float64{scaler.unscale(start), scaler.unscale(end)})
		}
	}
	return gaps
}

func (e *Extent) isInGap(v float64) bool {
	return slices.ContainsFunc(e.Gaps, func(gap [2]float64) bool { return gap[0] < v && v < gap[1] })
}
