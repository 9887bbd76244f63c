package synth

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestNoiseLevels(t *testing.T) {
	const sigma = 0.1
	linePoint := Line(0.15)[99]               // Its label is 1.5.
	galaxy := Galaxy{0.001, 6, 0.3}.Example() // Its label is about 0.2.
	for _, testCase := range []struct {
		noise Noise
		clean Example
		// The σ of the input noise is measured on the label that the noisy input implies.
		expectedLabelSigma, expectedInputSigma float64
		drawCount                              int
	}{
		{Output, linePoint, sigma, 0, 50_000},
		{Input, linePoint, 0, sigma, 50_000},
		{Varying, linePoint, sigma * 5.5 / math.Sqrt(19), 0, 50_000},
		{Varying, Line(0.15)[0], sigma / math.Sqrt(19), 0, 50_000},
		{Both, linePoint, sigma / math.Sqrt2, sigma / math.Sqrt2, 50_000},
		{Input, galaxy, 0, sigma, 3000},
		{Poisson, galaxy, 0, sigma * math.Sqrt(galaxy.Y), 3000},
	} {
		t.Run(testCase.clean.Source.Name()+"/"+testCase.noise.Name(), func(t *testing.T) {
			noisy, err := Observe(testCase.noise, sigma, 1, slices.Repeat([]Example{testCase.clean}, testCase.drawCount)...)
			require.NoError(t, err)
			var labelErrors, inputErrors []float64
			for _, e := range noisy {
				labelErrors = append(labelErrors, e.Y-testCase.clean.Y)
				inputErrors = append(inputErrors, e.Source.(Labeler).Label(e.X)-testCase.clean.Y)
			}
			tolerance := 4 / math.Sqrt(2*float64(testCase.drawCount)) // Four relative standard errors.
			assert.InDelta(t, testCase.expectedLabelSigma, computeRMS(labelErrors), tolerance*testCase.expectedLabelSigma)
			assert.InDelta(t, testCase.expectedInputSigma, computeRMS(inputErrors), tolerance*testCase.expectedInputSigma)
		})
	}
}

func TestIntegrateMomentsMatchesQuadrature(t *testing.T) {
	toSlice := func(m moments) []float64 { return []float64{m.mass, m.first, m.second} }
	for noise, density := range map[labelNoise]func(float64) float64{
		gaussianLabelNoise{}: distuv.UnitNormal.Prob,
		studentLabelNoise{}:  unitStudent.Prob,
	} {
		assert.InDeltaSlice(t, []float64{0, 0, 0}, toSlice(noise.integrateMoments(math.Inf(-1))), 1e-15)
		assert.InDeltaSlice(t, []float64{1, 0, 1}, toSlice(noise.integrateMoments(math.Inf(1))), 1e-15)
		for _, z := range []float64{-7, -1, 0.3, 2, 10} {
			integrals := toSlice(noise.integrateMoments(z))
			floats.Sub(integrals, toSlice(noise.integrateMoments(0)))
			for power, actual := range integrals {
				integrand := func(u float64) float64 { return z * math.Pow(z*u, float64(power)) * density(z*u) }
				assert.InDelta(t, quad.Fixed(integrand, 0, 1, 100, nil, 0), actual, 1e-12, "%T, z = %g", noise, z)
			}
		}
	}
}
