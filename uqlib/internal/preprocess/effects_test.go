package preprocess

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestEffectsRecoverSignalAndLeakNoTarget(t *testing.T) {
	const rowCount, levelCount = 4000, 600
	var trueEffects []float64
	rows := testtable.Generate(t, "x,signal,noise,y", rowCount, 1, func(random *rand.Rand, _ int) []any {
		x, level := random.NormFloat64(), random.IntN(levelCount)
		trueEffects = append(trueEffects, math.Sin(float64(level)))
		y := x + math.Sin(float64(level)) + 0.3*random.NormFloat64()
		return []any{x, fmt.Sprint("s", level), fmt.Sprint("n", random.IntN(levelCount)), y}
	})
	d := prepareTable(t, rows, Options{})
	require.Equal(t, Layout{NumericCount: 1, FeatureCount: 5}, d.Pipeline.Layout())
	getFeature := func(x []float32, index int) (values []float64) {
		for row := range rowCount {
			values = append(values, float64(x[row*5+index]))
		}
		return values
	}
	assert.Greater(t, stat.Correlation(getFeature(d.X, 1), trueEffects, nil), 0.9)
	assert.InDelta(t, 0, stat.Correlation(getFeature(d.X, 3), d.Targets[0].Values, nil), 0.06)

	p := copyPipeline(t, d.Pipeline)
	x := p.Encode(readInputs(t, p, rows), d.Groups, nil) // Each row is its own group.
	assert.Greater(t, stat.Correlation(getFeature(x, 1), trueEffects, nil), 0.95)
}
