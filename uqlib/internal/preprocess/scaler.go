package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// roundingTolerance is the relative difference below which two values count as equal.
const roundingTolerance = 1e-14

// sortDistinct returns the values in ascending order, each once. Statistics of the result ignore how often a
// sentinel occurs, and work for a column that is mostly 0.
func sortDistinct(values []float64) []float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return slices.CompactFunc(sorted, func(a, b float64) bool { return math.Abs(a-b) <= roundingTolerance*math.Abs(a) })
}

// Scaler gives a column a mean of 0 and a standard deviation of 1, in float64. It is linear within Knee of Center
// and logarithmic beyond, so that outliers keep their order and do not compress the other values.
// A constant column has a Knee of 0, and always scales to 0.
type Scaler struct {
	Center float64 `json:"centre"`
	Knee   float64 `json:"knee"`
	Mean   float64 `json:"mean"`
	SD     float64 `json:"sd"`
}

const (
	// tailCompression sets the curvature of a Scaler beyond its knee.
	tailCompression = 3
	// maxKneeMultiple is the distance from the center, in knees, at which a Scaler saturates.
	maxKneeMultiple = 1e9
)

// fitColumnScaler is linear over three standard deviations of a Gaussian.
func fitColumnScaler(values []float64) Scaler { return fitScaler(values, 0.5, 4.5) }

// fitPixelScaler is linear further out, since an image's signal is often in its few bright pixels.
func fitPixelScaler(values []float64) Scaler { return fitScaler(values, 0.995, 2) }

// fitScaler puts the knee at a multiple of a quantile of the distances from the median. values must be finite.
func fitScaler(values []float64, quantile, multiple float64) Scaler {
	levels := sortDistinct(values)
	if len(levels) == 0 {
		return Scaler{SD: 1}
	}
	s := Scaler{Center: levels[len(levels)/2], SD: 1}
	if len(levels) == 1 {
		return s
	}
	low, high := findInlierRange(levels, levels)
	var distances []float64
	for _, v := range levels {
		if low <= v && v <= high {
			distances = append(distances, math.Abs(v-s.Center))
		}
	}
	slices.Sort(distances)
	s.Knee = multiple * distances[int(quantile*float64(len(distances)))]
	s.Mean, s.SD = stat.PopMeanStdDev(s.scaleAll(values), nil)
	return s
}

// scale maps a missing value to 0, the mean.
func (s Scaler) scale(v float64) float64 {
	if s.Knee == 0 || math.IsNaN(v) {
		return 0
	}
	z := (v - s.Center) / s.Knee
	if size := math.Abs(z); size > 1 {
		z = math.Copysign(1+math.Log1p(tailCompression*(min(size, maxKneeMultiple)-1))/tailCompression, z)
	}
	return (z - s.Mean) / s.SD
}

func (s Scaler) scaleAll(values []float64) []float64 {
	scaled := make([]float64, len(values))
	for i, v := range values {
		scaled[i] = s.scale(v)
	}
	return scaled
}

// unscale inverts scale.
func (s Scaler) unscale(scaled float64) float64 {
	z := scaled*s.SD + s.Mean
	if size := math.Abs(z); size > 1 {
		z = math.Copysign(1+math.Expm1(tailCompression*(size-1))/tailCompression, z)
	}
	return s.Center + z*s.Knee
}

// findInlierRange returns the range of values without its outliers. levels must be sortDistinct(values).
// Outliers are in at most about 1% of the rows, beyond a gap of ten times the span of the other values.
func findInlierRange(values, levels []float64) (low, high float64) {
	const (
		gapMultiple   = 10
		minLevelCount = 10
	)
	last := len(levels) - 1
	low, high = levels[0], levels[last]
	if len(levels) < minLevelCount {
		return low, high
	}
	isRareOutside := func(low, high float64) bool {
		outlierCount := 0
		for _, v := range values {
			if v < low || v > high+roundingTolerance*math.Abs(high) {
				outlierCount++
			}
		}
		return outlierCount <= 1+len(values)/100
	}
	// The span is measured from near the other end, which may hold outliers too.
	trimCount := 2 + len(levels)/50
	for i := trimCount; i > 0; i-- {
		edge := levels[i]
		if low == levels[0] && edge-levels[i-1] > gapMultiple*(levels[last-trimCount]-edge) &&
			isRareOutside(edge, levels[last]) {
			low = edge
		}
		edge = levels[last-i]
		if high == levels[last] && levels[last-i+1]-edge > gapMultiple*(edge-levels[trimCount]) &&
			isRareOutside(levels[0], edge) {
			high = edge
		}
	}
	return low, high + roundingTolerance*math.Abs(high)
}
