package predict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func computeRMS(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

func TestFloorReplacesCollapsedVariances(t *testing.T) {
	y, p := drawGaussianRows(2000, 1, 1)
	for i := range y {
		y[i] /= p.SigmaTotal[i]
		p.Members[0].AleatoricVariance[i] = math.Pow(10, -float64(2+i%5))
	}
	corrected := fitVarianceModel(y, p).apply(p)
	assert.InDelta(t, 1, slices.Min(corrected.SigmaTotal), 0.1)
	assert.InDelta(t, 1, slices.Max(corrected.SigmaTotal), 0.1)
}

func TestTailCountsOutliersInSigmaButNotInIntervals(t *testing.T) {
	y, p := drawGaussianRows(3000, 1, 1)
	assert.Zero(t, fitVarianceModel(y, p).TailWeight)
	for i := 0; i < len(y); i += 50 {
		y[i] *= 30
	}
	corrected := fitVarianceModel(y, p).apply(p)
	assert.InEpsilon(t, computeRMS(y), computeRMS(corrected.SigmaTotal), 0.2)
	assert.InEpsilon(t, 1.73*p.SigmaTotal[0], corrected.mixture.row(0).findQuantile(1.645), 0.1)
}

func TestKnownVarianceIsNotLearntAgain(t *testing.T) {
	y, p := drawGaussianRows(3000, 1, 2)
	p.KnownAleatoricVariance = floats.ScaleTo(make([]float64, len(y)), 3, p.Members[0].AleatoricVariance)
	model := fitVarianceModel(y, p)
	assert.InEpsilon(t, 2*computeRMS(p.SigmaTotal), computeRMS(model.apply(p).SigmaAleatoric), 0.05)
	p.KnownAleatoricVariance = nil
	assert.InEpsilon(t, computeRMS(p.SigmaTotal), computeRMS(model.apply(p).SigmaAleatoric), 0.15)
}

func TestNoiseFractionFollowsMembersSplit(t *testing.T) {
	// The members claim a variance of 1 + ½, and the residuals have 6. Their ratio makes the noise 4, and their value 1.
	y, p := drawGaussianRows(3000, 1, math.Sqrt(6))
	noise := computeRMS(p.SigmaAleatoric)
	p.Members[0].EpistemicVariance = floats.ScaleTo(make([]float64, len(y)), 0.5, p.Members[0].AleatoricVariance)
	corrected := fitVarianceModel(y, p).apply(p)
	assert.InEpsilon(t, computeRMS(y), computeRMS(corrected.SigmaTotal), 0.05)
	assert.InEpsilon(t, math.Sqrt2*noise, computeRMS(corrected.SigmaAleatoric), 0.05)
}

func TestRareComponentsAreCorrected(t *testing.T) {
	const rowCount = 3000
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range []struct{ predictedWeight, predictedMean, eventCount float32 }{
		{0.002, 50, 0}, {0.01, 50, 60}, {0.02, 37, 60},
	} {
		y := make([]float64, rowCount)
		for i := range y {
			if y[i] = random.NormFloat64(); float32(i) < test.eventCount {
				y[i] += 50
			}
		}
		random.Shuffle(rowCount, func(i, j int) { y[i], y[j] = y[j], y[i] })
		p := Combine([]Member{
			newMixtureMember(rowCount, gaussian{1 - test.predictedWeight, 0, 1},
				gaussian{test.predictedWeight, test.predictedMean, 5}),
		})
		corrected := fitVarianceModel(y, p).apply(p)
		mean, sigma := stat.MeanStdDev(y, nil)
		assert.InDelta(t, mean, corrected.Mean[0], 0.13, "one standard error of 60 events")
		assert.InEpsilon(t, sigma, corrected.SigmaTotal[0], 0.1)
	}
}
