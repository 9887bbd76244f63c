package synth

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// computeFluxCellWidth returns a cell width that resolves a posterior of standard deviation sigma, and that divides
// the width of the label's bins.
func computeFluxCellWidth(sigma float64, refinementFactor int) float64 {
	const binWidth = float64(paperLabelLimit) / labelBinCount
	const cellsPerSigma, minCellsPerBin = 6, 20
	return binWidth / (math.Ceil(max(cellsPerSigma*binWidth/sigma, minCellsPerBin)) * float64(refinementFactor))
}

// gaussianLikelihood is the [pixelLikelihood] of [Input]. A template has unit norm, and its gain is its sum. Given the
// shape, the flux is Gaussian with mean gain·projection and standard deviation gain·σ_x, truncated to [0, maxFlux].
type gaussianLikelihood struct {
	sigmaX           float64
	refinementFactor int
}

func (gaussianLikelihood) convertToTemplate(image []float64) (gain float64) {
	floats.Scale(1/floats.Norm(image, 2), image)
	return floats.Sum(image)
}

func (g gaussianLikelihood) computeProfileLogLikelihood(c shapeCandidate, _ float64) float64 {
	fittedNorm := min(max(c.projection, 0), c.maxFlux/c.gain)
	return fittedNorm * (c.projection - fittedNorm/2) / (g.sigmaX * g.sigmaX)
}

// computeFluxRange returns the most likely flux of c, and the range outside which its likelihood is negligible.
func (g gaussianLikelihood) computeFluxRange(c shapeCandidate) (mode, low, high float64) {
	mode = min(max(c.gain*c.projection, 0), c.maxFlux)
	halfWidth := gaussianCutoff * c.gain * g.sigmaX
	return mode, max(mode-halfWidth, 0), min(mode+halfWidth, c.maxFlux)
}

func (g gaussianLikelihood) fillFluxPosterior(h *histogram, candidates []shapeCandidate, _ float64) {
	minFlux, maxFlux := math.Inf(1), 0.0
	minGain := math.Inf(1)
	for _, c := range candidates {
		_, low, high := g.computeFluxRange(c)
		minFlux, maxFlux = min(minFlux, low), max(maxFlux, high)
		minGain = min(minGain, c.gain)
	}
	h.reset(minFlux, maxFlux, computeFluxCellWidth(minGain*g.sigmaX, g.refinementFactor))
	for _, c := range candidates {
		mode, low, high := g.computeFluxRange(c)
		first, last := h.findIndex(low), h.findIndex(high)
		mean, sigma := c.gain*c.projection, c.gain*g.sigmaX
		z := (h.cellCenter(first) - mean) / sigma
		modeZ := (mode - mean) / sigma
		dz := h.cellWidth / sigma
		// The ratio of consecutive values of a Gaussian changes by a constant factor, which saves one Exp for each cell.
		density := c.weight * math.Exp((modeZ*modeZ-z*z)/2)
		ratio := math.Exp(-dz * (z + dz/2))
		ratioFactor := math.Exp(-dz * dz)
		for i := first; i < last; i++ {
			h.weights[i] += density
			density *= ratio
			ratio *= ratioFactor
		}
		h.weights[last] += density * h.fractionBelow(last, high)
	}
}

// poissonLikelihood is the [pixelLikelihood] of [Poisson]. A template is the logarithm of each pixel's fraction of the
// flux. The likelihood of the flux f is f^N·exp(−f/photonFlux) for the total count N; the shape only truncates it to
// [0, maxFlux].
type poissonLikelihood struct {
	photonFlux       float64
	refinementFactor int
}

func (poissonLikelihood) convertToTemplate(image []float64) (gain float64) {
	flux := floats.Sum(image)
	for i, pixel := range image {
		image[i] = math.Log(pixel / flux)
	}
	return 1
}

// computeFluxLogLikelihood returns the log-likelihood of flux, relative to that of observedFlux.
func (p poissonLikelihood) computeFluxLogLikelihood(flux, observedFlux float64) float64 {
	switch {
	case flux == observedFlux:
		return 0
	case observedFlux == 0:
		return -flux / p.photonFlux
	}
	return (observedFlux*math.Log(flux/observedFlux) + observedFlux - flux) / p.photonFlux
}

func (p poissonLikelihood) computeProfileLogLikelihood(c shapeCandidate, observedFlux float64) float64 {
	if observedFlux < 0 {
		return math.Inf(-1)
	}
	return c.projection/p.photonFlux + p.computeFluxLogLikelihood(min(observedFlux, c.maxFlux), observedFlux)
}

func (p poissonLikelihood) fillFluxPosterior(h *histogram, candidates []shapeCandidate, observedFlux float64) {
	var maxFlux float64
	for _, c := range candidates {
		maxFlux = max(maxFlux, c.maxFlux)
	}
	mode := min(observedFlux, maxFlux)
	sigma := math.Sqrt(p.photonFlux * (mode + p.photonFlux))
	low := max(mode-gaussianCutoff*sigma, 0)
	// At low counts, the upper tail is exponential.
	high := min(mode+gaussianCutoff*sigma+logLikelihoodCutoff*p.photonFlux, maxFlux)
	h.reset(low, high, computeFluxCellWidth(sigma/2, p.refinementFactor))
	modeLogLikelihood := p.computeFluxLogLikelihood(mode, observedFlux)
	for _, c := range candidates {
		if c.maxFlux > low {
			candidateLogLikelihood := p.computeFluxLogLikelihood(min(observedFlux, c.maxFlux), observedFlux)
			h.addUniform(low, min(c.maxFlux, high), c.weight*math.Exp(modeLogLikelihood-candidateLogLikelihood))
		}
	}
	for i := range h.weights {
		h.weights[i] *= math.Exp(p.computeFluxLogLikelihood(h.cellCenter(i), observedFlux) - modeLogLikelihood)
	}
}
