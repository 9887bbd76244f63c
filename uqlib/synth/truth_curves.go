package synth

import "math"

// computeLabelPrior sums over x. The label at each x is uniform, because the slope is; at x = 0 it is exactly 0.
func (lines) computeLabelPrior(refinementFactor int) []pointMass {
	var h histogram
	h.reset(0, maxSlope*lineLength, priorCellWidth/float64(refinementFactor))
	for i := 1; i < linePointCount; i++ {
		low, high := minSlope*computeLineX(i), maxSlope*computeLineX(i)
		h.addUniform(low, high, h.cellWidth/(high-low))
	}
	return append(h.toPointMasses(), pointMass{0, 1})
}

// newPosteriorFactory sums over the 100 possible x, which is exact. In units of the label, the noise has σ = level.
func (lines) newPosteriorFactory(_ inputNoise, level float64, _ int) posteriorFactory {
	return func() posteriorFunc {
		var masses []pointMass
		return func(x []float64) []pointMass {
			masses = masses[:0]
			for i := range linePointCount {
				cleanLabel := x[1] * computeLineX(i)
				if z := (x[0]*x[1] - cleanLabel) / level; math.Abs(z) < 2*gaussianCutoff {
					masses = append(masses, pointMass{cleanLabel, math.Exp(-z * z / 2)})
				}
			}
			return masses
		}
	}
}

// newPosteriorFactory integrates over the part of each of the two intervals of x that is nearest to the input.
// The posterior is also defined between the intervals and outside them.
func (w wave) newPosteriorFactory(_ inputNoise, level float64, refinementFactor int) posteriorFactory {
	const cellsPerInterval = 200
	_, slope := w.Measured(nil)
	sigmaX := level / slope
	return func() posteriorFunc {
		var masses []pointMass
		return func(x []float64) []pointMass {
			masses = masses[:0]
			// findNearest returns the |x| of the point nearest to the input, in the interval of the given sign.
			findNearest := func(sign float64) float64 { return min(max(sign*x[0], waveMinAbsX), waveMaxAbsX) }
			// Weights are relative to the nearest point, to avoid underflow.
			nearestZ := (math.Abs(x[0]) - findNearest(math.Copysign(1, x[0]))) / sigmaX
			for _, sign := range []float64{-1, 1} {
				low := max(findNearest(sign)-gaussianCutoff*sigmaX, waveMinAbsX)
				high := min(findNearest(sign)+gaussianCutoff*sigmaX, waveMaxAbsX)
				for _, absX := range computeMidpoints(low, high, cellsPerInterval*refinementFactor) {
					cleanInput := [1]float64{sign * absX}
					z := (x[0] - cleanInput[0]) / sigmaX
					weight := (high - low) * math.Exp((nearestZ*nearestZ-z*z)/2)
					masses = append(masses, pointMass{w.Label(cleanInput[:]), weight})
				}
			}
			return masses
		}
	}
}
