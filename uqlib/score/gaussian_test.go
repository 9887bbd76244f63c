package score

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

func TestPolylinesMatchTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y := rapid.Float64Range(-30, 30).Draw(t, "y")
		normal := distuv.Normal{Sigma: rapid.Float64Range(0.5, 5).Draw(t, "sigma")}
		var checkScore, intervalScore float64
		for k := 1; k < 100; k++ {
			p := float64(k) / 100
			residual := y - normal.Quantile(p)
			checkScore += max(p*residual, (p-1)*residual) / 99
			halfWidth := normal.Quantile(0.5 + p/2)
			intervalScore += (2*halfWidth + 2/(1-p)*max(math.Abs(y)-halfWidth, 0)) / 99
		}
		actual := scoreAll(t, []float64{y}, []float64{0}, []float64{normal.Sigma})
		assert.InDelta(t, checkScore, actual.CheckScore, 1e-9)
		assert.InDelta(t, intervalScore, actual.IntervalScore, 1e-9)
		pit, err := PIT([]float64{y}, []float64{0}, []float64{normal.Sigma})
		require.NoError(t, err)
		assert.InDelta(t, normal.CDF(y), pit[0], 1e-12)
	})
}
