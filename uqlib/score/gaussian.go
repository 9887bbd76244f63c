package score

import (
	"math"
	"sync"
)

// averagedLevelCount is the number of levels, 0.01 to 0.99, over which the check and interval scores are averaged.
const averagedLevelCount = 99

// Standardize returns each row's residual in units of its σ, (y − mean)/sigma.
func Standardize(y, mean, sigma []float64) ([]float64, error) {
	if err := checkStandardized(y, mean, sigma); err != nil {
		return nil, err
	}
	z := make([]float64, len(y))
	for row := range z {
		z[row] = (y[row] - mean[row]) / sigma[row]
	}
	return z, nil
}

// checkStandardized is [Check], and also rejects a standardized residual whose square overflows.
func checkStandardized(y, mean, sigma []float64) error {
	if err := Check(y, mean, sigma); err != nil {
		return err
	}
	for row := range y {
		if z := (y[row] - mean[row]) / sigma[row]; !isFinite(z * z) {
			return errOverflow
		}
	}
	return nil
}

// PIT returns each row's probability integral transform, Φ((y − mean)/sigma).
// The values are uniform on [0, 1] for calibrated predictions.
func PIT(y, mean, sigma []float64) ([]float64, error) {
	pit, err := Standardize(y, mean, sigma)
	for row, z := range pit {
		pit[row] = NormalCDF(z)
	}
	return pit, err
}

// NormalCDF returns Φ(z), the standard Gaussian's probability below z.
func NormalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// HalfWidth returns the half-width, in units of σ, of a Gaussian's central interval of the given level: 1.645 for 0.9.
func HalfWidth(level float64) float64 { return math.Sqrt2 * math.Erfinv(level) }

func computeGaussianNLL(z, sigma float64) float64 {
	return math.Log(2*math.Pi)/2 + math.Log(sigma) + z*z/2
}

// computeGaussianTerms returns the terms of a row whose absolute residual is absZ times sigma.
func computeGaussianTerms(absZ, sigma float64) rowTerms {
	level := math.Erf(absZ / math.Sqrt2)
	checkScore, intervalScore := getScorePolylines()
	return rowTerms{
		nll:           computeGaussianNLL(absZ, sigma),
		crps:          sigma * (absZ*level + (math.Sqrt2*math.Exp(-absZ*absZ/2)-1)/math.SqrtPi),
		checkScore:    sigma * checkScore.evaluate(absZ, level),
		intervalScore: sigma * intervalScore.evaluate(absZ, level),
		coveringLevel: level,
	}
}

const segmentCount = averagedLevelCount + 1

// polyline is a score of the standard Gaussian, averaged over the levels. It is linear in |z| between two levels,
// so a row costs one lookup instead of a term for each level.
type polyline [segmentCount]struct{ intercept, slope float64 }

// evaluate returns the score at absZ, whose covering level is erf(absZ/√2).
func (p *polyline) evaluate(absZ, level float64) float64 {
	segment := p[min(int(level*segmentCount), segmentCount-1)]
	return segment.intercept + segment.slope*absZ
}

// addTerm adds weight·(|z| − knot) to the segments start ≤ i < end.
func (p *polyline) addTerm(start, end int, weight, knot float64) {
	for i := start; i < end; i++ {
		p[i].intercept -= weight * knot / averagedLevelCount
		p[i].slope += weight / averagedLevelCount
	}
}

var getScorePolylines = sync.OnceValues(func() (checkScore, intervalScore *polyline) {
	checkScore, intervalScore = new(polyline), new(polyline)
	for k := 1; k <= averagedLevelCount; k++ {
		p := float64(k) / segmentCount

		// Pinball loss: (p − 1)(|z| − q) below the quantile q, and p(|z| − q) above it.
		quantile := HalfWidth(2*p - 1)
		firstSegmentAbove := max(2*k-segmentCount, 0)
		checkScore.addTerm(0, firstSegmentAbove, p-1, quantile)
		checkScore.addTerm(firstSegmentAbove, segmentCount, p, quantile)

		// Winkler score: the width, plus 2/(1 − p) times the distance outside the interval.
		halfWidth := HalfWidth(p)
		intervalScore.addTerm(k, segmentCount, 2/(1-p), halfWidth)
		for i := range intervalScore {
			intervalScore[i].intercept += 2 * halfWidth / averagedLevelCount
		}
	}
	return checkScore, intervalScore
})
