package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func drawUniform(low, high float64) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, 200)
	for i := range values {
		values[i] = low + (high-low)*random.Float64()
	}
	return values
}

func TestFindSentinels(t *testing.T) {
	ratings := []float64{1, 2, 3, 4, 5}
	for name, c := range map[string]struct{ values, repeated, expected []float64 }{
		"magnitudes":            {drawUniform(16, 25), []float64{99}, []float64{99}},
		"both ends":             {drawUniform(16, 25), []float64{-99, 99}, []float64{-99, 99}},
		"two at one end":        {drawUniform(16, 25), []float64{-9999, -99}, []float64{-9999, -99}},
		"five other values":     {ratings, []float64{-9999}, []float64{-9999}},
		"binary":                {[]float64{0, 1}, []float64{99}, []float64{99}},
		"negative in positives": {drawUniform(100, 1e6), []float64{-999}, []float64{-999}},
		"not customary":         {drawUniform(600, 2000), []float64{-200}, []float64{-200}},
		"behind an outlier":     {append(drawUniform(0, 1), -1e300), []float64{-9999}, []float64{-9999}},
		"one customary value":   {append(drawUniform(0, 1), -9999), nil, []float64{-9999}},
		"one outlier":           {append(drawUniform(0, 1), 1e12), nil, nil},
		"zero":                  {drawUniform(1000, 1100), []float64{0}, nil},
		"inside the range":      {drawUniform(0, 200), []float64{99}, nil},
		"censored":              {drawUniform(0, 99), []float64{99}, nil},
		"two values":            {nil, []float64{0, 99}, nil},
		"signs":                 {nil, []float64{-1, 0, 1}, nil},
		"prices":                {nil, []float64{9, 19, 29, 49, 99}, nil},
		"decades":               {nil, []float64{0.1, 1, 10, 100, 1000, 10000}, nil},
		"irregular design":      {nil, []float64{-5, -2.4, -2.3, -2.2, 0}, nil},
		"curing times":          {nil, []float64{1, 3, 7, 14, 28, 56, 90, 180, 365}, nil},
	} {
		assert.Equal(t, c.expected, findSentinels(slices.Concat(c.values, slices.Repeat(c.repeated, 5))), name)
	}
}

func TestRoundedHeavyTailsRarelyHaveSentinels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	falseAlarmCount := 0
	for trial := range 600 {
		values := make([]float64, 50<<(trial%4))
		for i := range values {
			values[i] = math.Round(math.Exp(float64(trial%3) + float64(1+trial%5)/2*random.NormFloat64()))
		}
		falseAlarmCount += len(findSentinels(values))
	}
	assert.LessOrEqual(t, falseAlarmCount, 1)
}
