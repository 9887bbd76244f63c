package predict

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

func TestMixtureMatchesGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		components := make(rowMixture, 1<<rapid.IntRange(0, 3).Draw(t, "log2Count"))
		for c := range components {
			components[c] = gaussian{
				weight: 1 / float32(len(components)),
				mean:   rapid.Float32Range(-5, 5).Draw(t, "mean"),
				sigma:  float32(math.Exp(rapid.Float64Range(-6, 2).Draw(t, "logSigma"))),
			}
		}
		probability := rapid.Float64Range(1e-4, 1-1e-4).Draw(t, "probability")
		x := components.findQuantile(distuv.UnitNormal.Quantile(probability))
		var cdf, density float64
		for _, g := range components {
			normal := distuv.Normal{Mu: float64(g.mean), Sigma: float64(g.sigma)}
			cdf += float64(g.weight) * normal.CDF(x)
			density += float64(g.weight) * normal.Prob(x)
		}
		assert.InDelta(t, probability, cdf, 5e-4)
		assert.InDelta(t, density, math.Exp(components.computeLogDensity(x)), 1e-9*density+1e-300)
	})
}

func TestLogDensityDoesNotUnderflow(t *testing.T) {
	components := rowMixture{{0, 1000, 1}, {0.5, 0, 1}, {0.5, 0, 2}}
	assert.InDelta(t, math.Log(0.5)+distuv.Normal{Sigma: 2}.LogProb(1000), components.computeLogDensity(1000), 1e-6)
}
