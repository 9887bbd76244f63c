package synth

import (
	"math"
	"math/rand/v2"
)

// Wave is a toy problem that separates aleatoric and epistemic uncertainty, named "1d". The label is
// y = 1 + 0.8·sin(1.5·x), with x uniform in [−3, −1] and [1, 3]; a plot over [−5, 5] shows the gap and both
// extrapolations. Labels are not selected. The slope passes through zero, so input noise has one σ_x for all x,
// set by the root-mean-square slope. The default sizes are 2,000, 500 and 1,000.
var Wave Source = wave{}

const (
	waveAmplitude, waveFrequency = 0.8, 1.5
	waveMinAbsX, waveMaxAbsX     = 1.0, 3.0
)

type wave struct{}

func (wave) Name() string              { return "1d" }
func (wave) Shape() []int              { return []int{1} }
func (wave) Label(x []float64) float64 { return 1 + waveAmplitude*math.Sin(waveFrequency*x[0]) }

func (wave) Measured(x []float64) (measured []float64, slope float64) {
	const k = 2 * waveFrequency
	meanCosSquared := 0.5 + (math.Sin(k*waveMaxAbsX)-math.Sin(k*waveMinAbsX))/(2*k*(waveMaxAbsX-waveMinAbsX))
	return x, waveAmplitude * waveFrequency * math.Sqrt(meanCosSquared)
}

func (w wave) Draw(rng *rand.Rand, x []float64) float64 {
	x[0] = drawUniform(rng, waveMinAbsX, waveMaxAbsX) * float64(2*rng.IntN(2)-1)
	return w.Label(x)
}
