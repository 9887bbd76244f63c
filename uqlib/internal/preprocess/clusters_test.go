package preprocess

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReplicateClustersAreFound(t *testing.T) {
	for _, c := range []struct {
		objectCount, replicateCount, dimension int
		jitter                                 float64
	}{
		{60, 10, 5, 0}, {60, 10, 5, 0.01}, {60, 10, 5, 0.04}, {300, 2, 3, 0.002}, {30, 40, 20, 0.1}, {100, 5, 1, 0},
		{50, 8, 2, 0.005},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		features, y := make([][]float64, c.dimension), []float64{}
		for range c.objectCount {
			for j := range features {
				center := 2 * random.Float64()
				for range c.replicateCount {
					features[j] = append(features[j], center+c.jitter*random.NormFloat64())
				}
			}
			offset := random.NormFloat64()
			for range c.replicateCount {
				y = append(y, offset+0.1*random.NormFloat64())
			}
		}
		if groups := findReplicateClusters(features, [][]float64{y}); assert.NotNil(t, groups, "%+v", c) {
			assert.InEpsilon(t, c.objectCount, countGroups(groups), 0.1, "%+v", c)
		}
	}
}

func TestOrdinaryInputsHaveNoClusters(t *testing.T) {
	for name, draw := range map[string]func(random *rand.Rand) []float64{
		"uniform":    func(r *rand.Rand) []float64 { return []float64{r.Float64()} },
		"skewed":     func(r *rand.Rand) []float64 { return []float64{math.Exp(3 * r.NormFloat64()), r.Float64()} },
		"rounded":    func(r *rand.Rand) []float64 { return []float64{math.Round(15 * r.NormFloat64())} },
		"few points": func(r *rand.Rand) []float64 { return []float64{math.Sqrt(float64(r.IntN(8)))} },
		"factorial": func(r *rand.Rand) []float64 {
			return []float64{math.Exp(float64(r.IntN(4))), float64(r.IntN(4)), float64(r.IntN(3))}
		},
		"measured set points": func(r *rand.Rand) []float64 {
			return []float64{float64(r.IntN(6)) + 0.01*r.NormFloat64(), float64(r.IntN(6)) + 0.01*r.NormFloat64()}
		},
		"binary and continuous": func(r *rand.Rand) []float64 {
			bits := r.Uint64()
			values := []float64{r.Float64()}
			for shift := range 8 {
				values = append(values, float64(bits>>shift&1))
			}
			return values
		},
	} {
		for _, rowCount := range []int{100, 1000} {
			random := rand.New(rand.NewPCG(1, 1))
			features, y := make([][]float64, len(draw(random))), make([]float64, rowCount)
			for row := range y {
				for j, v := range draw(random) {
					features[j] = append(features[j], v)
					y[row] += math.Sin(v) + 0.01*random.NormFloat64()
				}
			}
			assert.Nil(t, findReplicateClusters(features, [][]float64{y}), fmt.Sprint(name, rowCount))
		}
	}
}
