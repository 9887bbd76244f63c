package calibrate

import (
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/score"
)

const (
	// defaultTail is the probability in each tail of a 90% interval. It always has a knot.
	defaultTail = 0.05
	// minSegmentRows is the minimum expected number of rows between another knot and its neighbours. It bounds the
	// sampling error of the map's slope, which multiplies the density.
	minSegmentRows = 40
	// minProbitGap separates knots whose probits are tied.
	minProbitGap = 1e-3
	// extensionLength is the distance in probits from the outermost fitted knots to the two that continue the map
	// with slope 1.
	extensionLength = 20
)

// knotTails lists the lower-tail probabilities that may have a knot, each with the probability up to the nearest
// other one.
var knotTails = []struct{ probability, segment float64 }{
	{0.0005, 0.0005}, {0.005, 0.005}, {0.025, 0.02}, {defaultTail, 1}, {0.1, 0.05}, {0.25, 0.15},
}

// FitConformalQuantiles conformalises the quantiles of any predictive distribution (Chernozhukov, Wüthrich and
// Zhu 2021). probits holds Φ⁻¹(F(y)) for each of n calibration rows, where F is the row's predicted CDF.
//
// The map has a knot at the ⌊(n + 1)·p⌋-th probit from each end for p = 0.05, and for further p as n allows. Intervals
// between two such knots have the split conformal guarantee, and other quantiles are interpolated. With few knots,
// unlike [FitIsotonic], the map's slope is a usable density correction.
func FitConformalQuantiles(probits []float64) (Isotonic, error) {
	if err := score.CheckColumns(score.Column{Name: "probits", Values: probits}); err != nil {
		return Isotonic{}, err
	}
	if err := CheckRowCount(len(probits), 1-2*defaultTail); err != nil {
		return Isotonic{}, err
	}
	sorted := slices.Sorted(slices.Values(probits))
	rowCount := float64(len(sorted))
	var iso Isotonic
	for _, tail := range knotTails {
		if tail.probability != defaultTail && tail.segment*rowCount < minSegmentRows {
			continue
		}
		probability := max(tail.probability, 1/(rowCount+1))
		rank := int(math.Floor((rowCount + 1) * (probability + levelTolerance)))
		iso.addKnot(sorted[rank-1], Probit(probability))
		iso.addKnot(sorted[len(sorted)-rank], -Probit(probability))
	}
	for _, knots := range []*[]float64{&iso.Predicted, &iso.Calibrated} {
		*knots = append(*knots, slices.Min(*knots)-extensionLength, slices.Max(*knots)+extensionLength)
		slices.Sort(*knots)
	}
	for i := 1; i < len(iso.Predicted); i++ {
		iso.Predicted[i] = max(iso.Predicted[i], iso.Predicted[i-1]+minProbitGap)
	}
	return iso, nil
}

// WithoutNarrowing returns the map that moves each quantile as iso does, unless that is towards the median.
func (iso Isotonic) WithoutNarrowing() Isotonic {
	iso.Predicted = slices.Clone(iso.Predicted)
	for i, calibrated := range iso.Calibrated {
		if calibrated < 0 {
			iso.Predicted[i] = min(iso.Predicted[i], calibrated)
		} else {
			iso.Predicted[i] = max(iso.Predicted[i], calibrated)
		}
	}
	return iso
}
