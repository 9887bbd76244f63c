package synth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The posterior of a galaxy's flux is an integral over its shape: its radius and angle. The likelihood depends on the
// image only through its dot product with a template for each shape. That product is smooth in the shape at any noise
// level, so it is computed for a few hundred shapes and interpolated, on a grid that is refined around the posterior.

const (
	// A shape is discarded if its log-likelihood is more than logLikelihoodCutoff below the maximum.
	logLikelihoodCutoff = 16
	// The grid is refined until about this many cells of each axis are above the cutoff.
	radiusCellCount, angleCellCount = 30, 12
	// maxRefinementCount exceeds the number of refinements that minInputSigma needs.
	maxRefinementCount = 16
)

// computeLabelPrior sums over shapes. The flux of each shape is uniform, because the amplitude is.
func (g galaxies) computeLabelPrior(refinementFactor int) []pointMass {
	const radiusCount, angleCount = 200, 8
	interpolateFlux := g.newFluxInterpolator()
	var maxFluxes []float64
	for _, radius := range computeMidpoints(minRadius, maxRadius, radiusCount*refinementFactor) {
		for _, angle := range computeMidpoints(-maxAngle, maxAngle, angleCount*refinementFactor) {
			maxFluxes = append(maxFluxes, interpolateFlux(Galaxy{maxAmplitude, radius, angle}))
		}
	}
	var h histogram
	h.reset(0, slices.Max(maxFluxes), priorCellWidth/float64(refinementFactor))
	for _, maxFlux := range maxFluxes {
		h.addUniform(0, maxFlux, 1/maxFlux)
	}
	return h.toPointMasses()
}

// shapeCandidate is one shape of the grid, evaluated for one image.
type shapeCandidate struct {
	projection float64 // The dot product of the image and the shape's template.
	gain       float64 // See [pixelLikelihood].
	maxFlux    float64 // The flux at maxAmplitude.
	// weight is the prior density of the shape and flux, times the shape's profile likelihood relative to the maximum.
	weight float64
}

// pixelLikelihood is the likelihood of one kind of noise on pixels. observedFlux is the sum of the noisy pixels.
type pixelLikelihood interface {
	// convertToTemplate overwrites a shape's clean image with its template. It returns the factor that converts a
	// projection on the template to a flux, or 1 if the likelihood needs none.
	convertToTemplate(image []float64) (gain float64)
	// computeProfileLogLikelihood returns the log-likelihood of c, maximised over its flux, up to a constant.
	computeProfileLogLikelihood(c shapeCandidate, observedFlux float64) float64
	// fillFluxPosterior overwrites h with the posterior of the flux, summed over candidates.
	fillFluxPosterior(h *histogram, candidates []shapeCandidate, observedFlux float64)
}

// templateBank holds the read-only values that are common to all images. Its slices are indexed by the basis's nodes.
type templateBank struct {
	basis            *shapeBasis
	likelihood       pixelLikelihood
	refinementFactor int
	templates        [][]float64
	gains, maxFluxes []float64
}

func (g galaxies) newPosteriorFactory(noise inputNoise, level float64, refinementFactor int) posteriorFactory {
	// Below baseLevel, each factor of ten in signal-to-noise ratio needs one more digit from the interpolation.
	const (
		baseLevel                      = 0.05
		baseRadiusCount, radiiPerDigit = 10, 3
		baseAngleCount, anglesPerDigit = 17, 6
	)
	extraDigits := int(math.Ceil(max(math.Log10(baseLevel/level), 0))) + 2*(refinementFactor-1)
	bank := &templateBank{
		basis:            newShapeBasis(baseRadiusCount+radiiPerDigit*extraDigits, baseAngleCount+anglesPerDigit*extraDigits),
		likelihood:       gaussianLikelihood{sigmaX: level / float64(g.size), refinementFactor: refinementFactor},
		refinementFactor: refinementFactor,
	}
	if _, isPoisson := noise.(poissonInputNoise); isPoisson {
		bank.likelihood = poissonLikelihood{photonFlux: level * level, refinementFactor: refinementFactor}
	}
	renderer := newGalaxyRenderer(g.size)
	for _, galaxy := range bank.basis.listNodes() {
		image := make([]float64, g.size*g.size)
		renderer.renderImage(galaxy, image)
		bank.maxFluxes = append(bank.maxFluxes, maxAmplitude*floats.Sum(image))
		bank.gains = append(bank.gains, bank.likelihood.convertToTemplate(image))
		bank.templates = append(bank.templates, image)
	}
	return func() posteriorFunc { return (&shapeIntegrator{templateBank: bank}).computePosterior }
}

// shapeIntegrator holds the buffers of one goroutine.
type shapeIntegrator struct {
	*templateBank
	projections []float64 // Indexed by the basis's nodes.
	grid        shapeGrid
	// These have the shape [grid radii, grid angles].
	gridProjections, gridGains, gridMaxFluxes, gridLogLikelihoods []float64

	candidates    []shapeCandidate
	fluxPosterior histogram
}

func (s *shapeIntegrator) computePosterior(x []float64) []pointMass {
	s.projections = s.projections[:0]
	for _, template := range s.templates {
		s.projections = append(s.projections, floats.Dot(template, x))
	}
	observedFlux := floats.Sum(x)
	logRadii := newAdaptiveAxis(math.Log(minRadius), math.Log(maxRadius), radiusCellCount*s.refinementFactor)
	angles := newAdaptiveAxis(-maxAngle, maxAngle, angleCellCount*s.refinementFactor)
	for range maxRefinementCount {
		s.evaluateGrid(logRadii.midpoints, angles.midpoints, observedFlux)
		isRadiusActive, isAngleActive := s.selectCandidates(logRadii.midpoints, len(angles.midpoints))
		if len(s.candidates) == 0 {
			return nil
		}
		areRadiiSubdivided, areAnglesSubdivided := logRadii.refineCells(isRadiusActive), angles.refineCells(isAngleActive)
		if !areRadiiSubdivided && !areAnglesSubdivided {
			break
		}
	}
	s.likelihood.fillFluxPosterior(&s.fluxPosterior, s.candidates, observedFlux)
	return s.fluxPosterior.toPointMasses()
}

// evaluateGrid fills the grid's slices for the product of logRadii and angles.
func (s *shapeIntegrator) evaluateGrid(logRadii, angles []float64, observedFlux float64) {
	s.grid.setCoordinates(s.basis, logRadii, angles)
	s.gridProjections = s.grid.interpolate(s.gridProjections, s.projections)
	s.gridGains = s.grid.interpolate(s.gridGains, s.gains)
	s.gridMaxFluxes = s.grid.interpolate(s.gridMaxFluxes, s.maxFluxes)
	s.gridLogLikelihoods = s.gridLogLikelihoods[:0]
	for i := range s.gridProjections {
		logLikelihood := s.likelihood.computeProfileLogLikelihood(s.newCandidate(i), observedFlux)
		s.gridLogLikelihoods = append(s.gridLogLikelihoods, logLikelihood)
	}
}

// selectCandidates sets s.candidates to the shapes above the cutoff, and reports which radii and angles have any.
func (s *shapeIntegrator) selectCandidates(logRadii []float64, angleCount int) (isRadiusActive, isAngleActive []bool) {
	maxLogLikelihood := slices.Max(s.gridLogLikelihoods)
	isRadiusActive, isAngleActive = make([]bool, len(logRadii)), make([]bool, angleCount)
	s.candidates = s.candidates[:0]
	for r, logRadius := range logRadii {
		radius := math.Exp(logRadius) // Proportional to the prior density of ln(radius).
		for a := range angleCount {
			if i := r*angleCount + a; s.gridLogLikelihoods[i] > maxLogLikelihood-logLikelihoodCutoff {
				isRadiusActive[r], isAngleActive[a] = true, true
				c := s.newCandidate(i)
				c.weight = math.Exp(s.gridLogLikelihoods[i]-maxLogLikelihood) * radius / c.maxFlux
				s.candidates = append(s.candidates, c)
			}
		}
	}
	return isRadiusActive, isAngleActive
}

// newCandidate returns the shape at an index of the grid, without its weight.
func (s *shapeIntegrator) newCandidate(index int) shapeCandidate {
	return shapeCandidate{projection: s.gridProjections[index], gain: s.gridGains[index], maxFlux: s.gridMaxFluxes[index]}
}
