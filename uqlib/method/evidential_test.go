package method

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func TestLogGammaRatio(t *testing.T) {
	var alphas []float32
	for alpha := float32(1); alpha <= 1e6; alpha *= 1.3 {
		alphas = append(alphas, alpha)
	}
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		actual := testkit.RunGraph(t, b, func(in []*Node) []*Node {
			ratio := logGammaRatio(in[0])
			return []*Node{ratio, autodiff.Gradient(ReduceAllSum(ratio), in[0])[0]}
		}, alphas)
		for i, alpha := range convertFloats[float64](alphas) {
			low, _ := math.Lgamma(alpha)
			high, _ := math.Lgamma(alpha + 0.5)
			slope := mathext.Digamma(alpha) - mathext.Digamma(alpha+0.5)
			assert.InDelta(t, low-high, actual[0][i], 2e-6, "value at α = %v", alpha)
			assert.InEpsilon(t, slope, actual[1][i], 1e-5, "derivative at α = %v", alpha)
		}
	})
}

// The evidential loss without its penalty is gonum's Student-t log density, negated.
func TestEvidentialLossIsStudentT(t *testing.T) {
	b := testkit.Open(t, "go")
	rapid.Check(t, func(t *rapid.T) {
		positive := rapid.Float64Range(0.01, 30)
		p := NIG{0, positive.Draw(t, "ν"), 1 + positive.Draw(t, "α"), positive.Draw(t, "β")}
		y := rapid.Float64Range(-10, 10).Draw(t, "y")
		raw := [][]float64{{0}, {Raw(p.Nu)}, {Raw(p.Alpha - 1)}, {Raw(p.Beta)}}
		loss, _, err := LossAt(b, Evidential{NoPenalty}, raw, []float64{y})
		require.NoError(t, err)
		expected := -p.Predictive().LogProb(y)
		require.InDelta(t, expected, loss[0], 1e-5*(1+math.Abs(expected)))
	})
}

func TestEvidentialSigma(t *testing.T) {
	for _, parametrisation := range []Parametrisation{paper, standard} {
		for _, rawAlpha := range []float32{float32(Raw(1e-6)), -200, 3} { // α at its floor must not inflate σ.
			var convention string
			actual := testkit.RunGraph(t, testkit.Open(t, "go"), func(in []*Node) []*Node {
				e := Evidential{}.Estimate(Head{Raw: in, Parametrisation: parametrisation})
				convention = e.Convention
				return []*Node{e.AleatoricVariance, e.Parameters[0].Value, e.Parameters[1].Value, e.Parameters[2].Value}
			}, float32(0), float32(1), rawAlpha, float32(0.5))
			p := NIG{0, float64(actual[1][0]), float64(actual[2][0]), float64(actual[3][0])}
			expected := p.Width() * p.Width()
			if parametrisation == standard {
				expected = p.Predictive().Variance()
			}
			testkit.RequireClose(t, []float64{expected}, actual[0], 1e-5, "variance")
			assert.LessOrEqual(t, expected, 2.01*p.Width()*p.Width())
			assert.NotEmpty(t, convention)
		}
	}
}
