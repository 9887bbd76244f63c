package synth

import "math"

// moments are the integrals of 1, v and v² with respect to a measure on v.
type moments struct{ mass, first, second float64 }

// addShifted adds weight times the moments of offset + v, given the moments of v.
func (m *moments) addShifted(weight, offset float64, v moments) {
	m.mass += weight * v.mass
	m.first += weight * (v.first + offset*v.mass)
	m.second += weight * (v.second + offset*(2*v.first+offset*v.mass))
}

// labelModel maps a distribution of the clean label to the mean and σ of the label after noise and selection.
type labelModel struct {
	noise labelNoise // Nil if the label stays clean.
	level float64
	bins  *labelBins // Nil if there is no selection.
	// selectionWeights are 1/P(bin) before selection: the factors by which equal bin counts reweight the label.
	selectionWeights [labelBinCount]float64
}

// setSelection enables selection into bins. prior is the distribution of the clean label before selection.
func (m *labelModel) setSelection(bins *labelBins, prior []pointMass) {
	m.bins = bins
	var binProbabilities [labelBinCount]float64
	for _, p := range prior {
		m.forEachBin(p.value, func(bin int, residual moments) { binProbabilities[bin] += p.weight * residual.mass })
	}
	for bin, probability := range binProbabilities {
		m.selectionWeights[bin] = 1 / probability
	}
}

// forEachBin calls visit for each bin that the noisy label can fall in, with the moments of label − cleanLabel there.
func (m *labelModel) forEachBin(cleanLabel float64, visit func(bin int, residual moments)) {
	if m.noise == nil {
		if bin, ok := m.bins.findBin(cleanLabel); ok {
			visit(bin, moments{mass: 1})
		}
		return
	}
	sigma := m.noise.computeSigma(cleanLabel, m.level)
	lower := m.noise.integrateMoments((m.bins.low - cleanLabel) / sigma)
	for bin := range labelBinCount {
		upper := m.noise.integrateMoments((m.bins.lowerEdge(bin+1) - cleanLabel) / sigma)
		if upper.mass > lower.mass {
			visit(bin, moments{
				mass:   upper.mass - lower.mass,
				first:  sigma * (upper.first - lower.first),
				second: sigma * sigma * (upper.second - lower.second),
			})
		}
		lower = upper
	}
}

// computeResidualMoments returns the moments of label − cleanLabel, weighted by the selection.
func (m *labelModel) computeResidualMoments(cleanLabel float64) (sum moments) {
	switch {
	case m.bins != nil:
		m.forEachBin(cleanLabel, func(bin int, residual moments) { sum.addShifted(m.selectionWeights[bin], 0, residual) })
		return sum
	case m.noise != nil:
		sigma := m.noise.computeSigma(cleanLabel, m.level)
		return moments{mass: 1, second: sigma * sigma}
	}
	return moments{mass: 1}
}

// computeMeanAndSigma takes the posterior of the clean label. It returns NaN if every label has probability 0.
func (m *labelModel) computeMeanAndSigma(posterior []pointMass) (mean, sigma float64) {
	// Moments about the mode avoid catastrophic cancellation.
	var mode pointMass
	for _, p := range posterior {
		if p.weight > mode.weight {
			mode = p
		}
	}
	var sum moments
	for _, p := range posterior {
		if p.weight > 0 {
			sum.addShifted(p.weight, p.value-mode.value, m.computeResidualMoments(p.value))
		}
	}
	shift := sum.first / sum.mass
	return mode.value + shift, math.Sqrt(max(sum.second/sum.mass-shift*shift, 0))
}
