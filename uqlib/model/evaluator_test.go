package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

// With y = 2x + N(0, 0.3²) and x uniform, an error of σ_x gives y the variance 0.3² + (2σ_x)² away from the ends.
func TestInputErrorsCountOnce(t *testing.T) {
	for name, test := range map[string]struct {
		drawTrainingSigma func(*rand.Rand) float64
		querySigmas       []float64
	}{
		"exact":    {func(*rand.Rand) float64 { return 0 }, []float64{0, 0.2, 1}},
		"constant": {func(*rand.Rand) float64 { return 0.4 }, []float64{0.4, 0.6}},
		"varying":  {func(r *rand.Rand) float64 { return 0.6 * r.Float64() }, []float64{0.15, 0.5, 1.5}},
	} {
		rows := testtable.Generate(t, "x,dx,y", 1500, 1, func(r *rand.Rand, _ int) []any {
			x, sigma := 20*r.Float64()-10, test.drawTrainingSigma(r)
			return []any{x + sigma*r.NormFloat64(), sigma, 2*x + 0.3*r.NormFloat64()}
		})
		m := mustFit(t, rows, Options{Errors: map[string]string{"x": "dx"}, Hidden: []int{16, 16}, Epochs: 50})
		for _, sigma := range test.querySigmas {
			query := testtable.Generate(t, "x,dx", 50, 2, func(r *rand.Rand, _ int) []any {
				return []any{10*r.Float64() - 5, sigma}
			})
			actual := computeRMS(mustPredict(t, m, query)[0].SigmaAleatoric)
			assert.InEpsilon(t, math.Hypot(0.3, 2*sigma), actual, 0.15, "%s errors in training, σ_x = %v", name, sigma)
		}
	}
}

func TestUnseenCategoryAddsEpistemicVariance(t *testing.T) {
	rows := testtable.Generate(t, "x,y,site", 400, 1, func(r *rand.Rand, i int) []any {
		fields := generateLineRow(r, i)
		return []any{fields[0], fields[1].(float64) + float64(6*(i%2)-3), []string{"north", "south"}[i%2]}
	})
	m := mustFit(t, rows, Options{})
	p := mustPredict(t, m, testtable.Parse(t, "x,site", "0,south", "0,east", "0,north"))[0]
	assert.InDeltaSlice(t, []float64{3, 0, -3}, p.Mean, 0.3)
	assert.InDelta(t, 3, p.SigmaEpistemic[1], 0.4)
	assert.InDelta(t, 0.5, p.SigmaAleatoric[1], 0.15)
	assert.NotEmpty(t, p.Outside[1])
	alone := mustPredict(t, m, testtable.Parse(t, "x,site", "0,north"))[0]
	assert.InDelta(t, p.Upper[2], alone.Upper[0], 1e-5, "a row does not depend on the others")
}
