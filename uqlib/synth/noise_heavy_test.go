package synth

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// unitStudent is Student's t with 4 degrees of freedom and variance 1.
var unitStudent = distuv.StudentsT{Nu: 4, Sigma: 1 / math.Sqrt2}

func TestHeavyFollowsStudentsT(t *testing.T) {
	const drawCount = 100_000
	noisy, err := Observe(Heavy, 1, 1, slices.Repeat(Line(0.2)[:1], drawCount)...)
	require.NoError(t, err)
	var labels []float64
	for _, e := range noisy {
		labels = append(labels, e.Y)
	}
	slices.Sort(labels)
	for _, z := range []float64{-5, -3, -1, 0, 0.5, 2, 4} {
		p := unitStudent.CDF(z)
		assert.InDelta(t, p, stat.CDF(z, stat.Empirical, labels, nil), 4*math.Sqrt(p*(1-p)/drawCount), "z = %g", z)
	}
}
