package predict

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/score"
)

// TransformKind names the nonlinear part of a [Transform].
type TransformKind string

// The kinds of transform.
const (
	Linear TransformKind = "linear"
	// Log is for positive targets.
	Log TransformKind = "log"
	// Asinh is linear within Transform.Knee of Transform.Origin, and logarithmic beyond on both sides.
	Asinh TransformKind = "asinh"
)

const (
	// minLogRatio is the ratio of the maximum to the minimum below which a logarithm is nearly linear.
	minLogRatio = 3
	// minTailRatio is the ratio of the standard deviation to the median absolute deviation above which a target counts
	// as heavy-tailed. It is 1.48 for a Gaussian.
	minTailRatio = 3
	// The knee of Asinh is kneeDeviations median absolute deviations, or for a target whose minimum is 0, the
	// countKneeQuantile of its positive values.
	kneeDeviations, countKneeQuantile = 3, 0.1
	// nonlinearRangeFactor times the largest training value is where a transform turns linear.
	nonlinearRangeFactor = 3
	// maxBoundDistance is the distance from 0, in standard deviations, within which the minimum of a non-negative
	// target is evidence that 0 bounds it.
	maxBoundDistance = 2
	// positiveBoundFraction times the minimum of a positive target is its lower bound.
	positiveBoundFraction = 1e-3

	// A value is a point mass if at least minAtomFraction of the rows, and minAtomRows of them, have it.
	minAtomFraction = 0.1
	minAtomRows     = 10
	// atomWidth is the standard deviation, in transformed units, of the noise that gives a point mass a density.
	atomWidth = 0.01
	// atomRadius is the distance, in transformed units, within which a quantile is rounded to a point mass.
	atomRadius = 5 * atomWidth

	// minMomentVariance is the lowest cap on a component's variance, in squared e-folds; see computeMoments.
	minMomentVariance = 0.25
)

// Transform is an increasing map from a target's units to the standardised space in which networks predict.
type Transform struct {
	Kind TransformKind `json:"kind"`
	// Origin and Knee are the centre and the scale of Asinh.
	Origin float64 `json:"origin,omitzero"`
	Knee   float64 `json:"knee,omitzero"`
	// Mean and SD standardise the result of the nonlinear part.
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
	// Min and Max are the range of the training values.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// LowerBound, if set, is the minimum of every quantile and mean.
	LowerBound *float64 `json:"lower_bound,omitempty"`
	// Atoms lists the values that are point masses, such as the 0 of a zero-inflated target.
	Atoms []float64 `json:"atoms,omitempty"`
}

// ProposeTransforms returns the transforms to compare by held-out likelihood for a target with the finite values y,
// which must not all be equal. The first is linear. Log follows for a positive target, and Asinh if the last of those
// leaves heavy tails.
func ProposeTransforms(y []float64) []Transform {
	sorted := slices.Sorted(slices.Values(y))
	t := Transform{Kind: Linear, Min: sorted[0], Max: sorted[len(sorted)-1], Atoms: findAtoms(sorted)}
	t = t.standardize(sorted)
	if t.Min >= 0 && t.Min < maxBoundDistance*t.SD {
		t.LowerBound = new(t.Min * positiveBoundFraction)
	}
	transforms := []Transform{t}
	if t.Min > 0 && t.Max > minLogRatio*t.Min {
		t.Kind = Log
		t = t.standardize(sorted)
		transforms = append(transforms, t)
	}
	if minTailRatio*computeMedianDeviation(collect(sorted, func(y *float64) float64 { return t.Forward(*y) })) > 1 {
		return transforms
	}
	t.Kind = Asinh
	t.Origin, t.Knee = sorted[len(sorted)/2], computeMedianDeviation(sorted)
	if t.Min == 0 { // A count or an amount: logarithmic from the smallest values up.
		positive := sorted[slices.IndexFunc(sorted, func(value float64) bool { return value > 0 }):]
		t.Origin, t.Knee = 0, stat.Quantile(countKneeQuantile, stat.Empirical, positive, nil)
	} else {
		t.Knee *= kneeDeviations
	}
	return append(transforms, t.standardize(sorted))
}

// computeMedianDeviation returns the median distance from the median, among the values that differ from it.
func computeMedianDeviation(sorted []float64) float64 {
	median := sorted[len(sorted)/2]
	var deviations []float64
	for _, value := range sorted {
		if value != median {
			deviations = append(deviations, math.Abs(value-median))
		}
	}
	slices.Sort(deviations)
	return deviations[len(deviations)/2]
}

func findAtoms(sorted []float64) (atoms []float64) {
	minCount := max(int(math.Ceil(minAtomFraction*float64(len(sorted)))), minAtomRows)
	for i, value := range sorted[min(minCount-1, len(sorted)):] {
		if value == sorted[i] && !slices.Contains(atoms, value) {
			atoms = append(atoms, value)
		}
	}
	return atoms
}

// standardize returns t with the Mean and SD of the values y.
func (t Transform) standardize(y []float64) Transform {
	t.Mean, t.SD = stat.PopMeanStdDev(collect(y, func(value *float64) float64 { return t.compress(*value) }), nil)
	return t
}

// compress applies the nonlinear part.
func (t Transform) compress(y float64) float64 {
	low, high := t.getNonlinearRange()
	inside := max(low, min(y, high))
	switch t.Kind {
	case Log:
		return math.Log(inside) + max(y-high, 0)/high // Values below low count as low, to have a finite likelihood.
	case Asinh:
		return math.Asinh((inside-t.Origin)/t.Knee) + (y-inside)*t.computeSlope(inside)
	default:
		return y
	}
}

// expand inverts compress, given its values at the ends of the nonlinear range.
func (t Transform) expand(u, compressedLow, compressedHigh float64) float64 {
	switch inside := max(compressedLow, min(u, compressedHigh)); t.Kind {
	case Log:
		return math.Exp(inside) * (1 + max(u-inside, 0))
	case Asinh:
		return t.Origin + t.Knee*(math.Sinh(inside)+(u-inside)*math.Cosh(inside))
	default:
		return u
	}
}

// getNonlinearRange returns the values beyond which the transform continues linearly. Otherwise a network that
// extrapolates would give exponentially large predictions.
func (t Transform) getNonlinearRange() (low, high float64) {
	if t.Kind == Log {
		return t.Min * positiveBoundFraction, t.Max * nonlinearRangeFactor
	}
	radius := nonlinearRangeFactor * max(t.Max-t.Origin, t.Origin-t.Min)
	return t.Origin - radius, t.Origin + radius
}

func (t Transform) compressNonlinearRange() (low, high float64) {
	low, high = t.getNonlinearRange()
	return t.compress(low), t.compress(high)
}

// computeSlope returns the derivative of compress at y.
func (t Transform) computeSlope(y float64) float64 {
	low, high := t.getNonlinearRange()
	switch y = max(low, min(y, high)); t.Kind {
	case Log:
		return 1 / y
	case Asinh:
		return 1 / math.Hypot(y-t.Origin, t.Knee)
	default:
		return 1
	}
}

// Forward maps a target value to the transformed space.
func (t Transform) Forward(y float64) float64 { return (t.compress(y) - t.Mean) / t.SD }

// Dequantize is [Transform.Forward] for a label to train or calibrate on. It adds a little noise to a point mass,
// whose likelihood is otherwise unbounded.
func (t Transform) Dequantize(y float64, random *rand.Rand) float64 {
	if slices.Contains(t.Atoms, y) {
		return t.Forward(y) + atomWidth*random.NormFloat64()
	}
	return t.Forward(y)
}

// Slope returns the derivative of [Transform.Forward] at y.
func (t Transform) Slope(y float64) float64 { return t.computeSlope(y) / t.SD }

// Inverse maps a transformed value back to the target's units. It rounds to a nearby point mass, and applies
// LowerBound.
func (t Transform) Inverse(z float64) float64 {
	low, high := t.compressNonlinearRange()
	y := t.expand(t.Mean+t.SD*z, low, high)
	radius := atomRadius
	for _, atom := range t.Atoms {
		if distance := math.Abs(z - t.Forward(atom)); distance < radius {
			y, radius = atom, distance
		}
	}
	return t.applyLowerBound(y)
}

func (t Transform) applyLowerBound(y float64) float64 {
	if t.LowerBound != nil {
		return max(y, *t.LowerBound)
	}
	return y
}

// LogLikelihoods returns the log likelihood of each label y under p, which is in the transformed space. The results are
// comparable between transforms: log densities in the target's units, and for a point mass its log probability. The
// density there would reward networks for overfitting, by which they make their spike ever narrower.
func (t Transform) LogLikelihoods(p Predictions, y []float64) ([]float64, error) {
	const minProbability, radius = 1e-6, 0.25 // The radius is in transformed units, and holds even a poorly fitted spike.
	if err := score.Check(y, p.Mean, p.SigmaTotal); err != nil {
		return nil, err
	}
	d := p.newDistribution()
	results := make([]float64, len(y))
	for row, label := range y {
		z := t.Forward(label)
		if slices.Contains(t.Atoms, label) {
			lower, _ := d.evaluate(row, z-radius)
			upper, _ := d.evaluate(row, z+radius)
			results[row] = math.Log(score.NormalCDF(upper) - score.NormalCDF(lower) + minProbability)
			continue
		}
		_, logDensity := d.evaluate(row, z)
		results[row] = logDensity + math.Log(t.Slope(label))
	}
	return results, nil
}

// Invert converts calibrated mixture predictions from the transformed space to the target's units.
func (t Transform) Invert(p Predictions) Predictions {
	inverted := Predictions{
		Mean:           make([]float64, p.Len()),
		SigmaAleatoric: make([]float64, p.Len()),
		SigmaEpistemic: make([]float64, p.Len()),
		SigmaTotal:     make([]float64, p.Len()),
		Convention:     p.Convention,
		IsMixture:      true,
		calibration:    p.calibration,
		mixture:        p.mixture,
		transform:      &t,
	}
	low, high := t.compressNonlinearRange()
	for row := range p.Len() {
		mean, sigma := t.Mean+t.SD*p.Mean[row], t.SD*p.SigmaTotal[row]
		if t.Kind != Linear {
			mean, sigma = t.computeMoments(p.mixture.row(row), low, high)
		}
		inverted.Mean[row] = t.applyLowerBound(mean)
		inverted.SigmaTotal[row] = sigma
		inverted.SigmaAleatoric[row] = sigma * p.SigmaAleatoric[row] / p.SigmaTotal[row]
		inverted.SigmaEpistemic[row] = sigma * p.SigmaEpistemic[row] / p.SigmaTotal[row]
	}
	return inverted
}

// computeMoments returns the mean and standard deviation of a mixture under Log or Asinh. low and high are the results
// of compressNonlinearRange.
func (t Transform) computeMoments(components rowMixture, low, high float64) (mean, sigma float64) {
	var weightSum, origin, first, second float64
	for index, g := range components {
		componentMean, variance := t.computeComponentMoments(t.Mean+t.SD*float64(g.mean), t.SD*float64(g.sigma), low, high)
		if index == 0 {
			origin = componentMean
		}
		weight, offset := float64(g.weight), componentMean-origin
		weightSum += weight
		first += weight * offset
		second += weight * (offset*offset + variance)
	}
	first /= weightSum
	return origin + first, math.Sqrt(second/weightSum - first*first)
}

// computeComponentMoments returns the mean and variance of expand(N(location, scale²)).
//
// The second moment of exp(N(μ, s²)) comes from values near μ + 2s². The closed form caps s² to keep that point within
// the nonlinear range, or a wide component of negligible weight would decide the result.
func (t Transform) computeComponentMoments(location, scale, low, high float64) (mean, variance float64) {
	if location < low || location > high {
		mean = t.expand(location, low, high)
		sigma := scale / t.computeSlope(mean)
		return mean, sigma * sigma
	}
	headroom := high - location
	if t.Kind == Asinh {
		headroom = high - math.Abs(location)
	}
	excess := math.Expm1(min(scale*scale, max(headroom/2, minMomentVariance)))
	growth := math.Exp(location)
	if t.Kind == Log {
		mean = growth * math.Sqrt(1+excess)
		return mean, excess * mean * mean
	}
	// Johnson's SU distribution.
	mean = t.Origin + t.Knee*(growth-1/growth)/2*math.Sqrt(1+excess)
	return mean, t.Knee * t.Knee * excess * ((1+excess)*(growth*growth+1/(growth*growth))/2 + 1) / 2
}

// Check returns an error unless t is a valid transform.
func (t Transform) Check() error {
	isValid := t.Kind == Linear || t.Kind == Log && t.Min > 0 || t.Kind == Asinh && t.Knee > 0
	if !isValid || !(t.SD > 0) {
		return fmt.Errorf("target transform %.20q with SD %g, minimum %g and knee %g is invalid",
			t.Kind, t.SD, t.Min, t.Knee)
	}
	return nil
}
