package method

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestMixtureLossMatchesGonum(t *testing.T) {
	// The components are N(1, 0.25) with weight ¼ and N(3, 4) with weight ¾, so the mean is 2.5 and the variance 3.8125.
	raw := [][]float64{{1}, {Raw(0.25)}, {2}, {math.Log(3)}, {Raw(4)}}
	const y = 0.5
	sigma := math.Sqrt(3.8125)
	density := distuv.Normal{Mu: 1, Sigma: 0.5}.Prob(y)/4 + distuv.Normal{Mu: 3, Sigma: 2}.Prob(y)*3/4
	nll := -0.75*math.Log(density) - 0.25*distuv.Normal{Mu: 2.5, Sigma: sigma}.LogProb(y)
	loss, _, err := LossAt(testkit.Open(t, "go"), Mixture{Components: 2}, raw, []float64{y})
	require.NoError(t, err)
	assert.InDelta(t, sigma*(nll-math.Log(2*math.Pi)/2), loss[0], 1e-5)
}
