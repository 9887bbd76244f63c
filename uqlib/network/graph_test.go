package network_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/network"
)

// Both convolution algorithms and all the pullbacks are compared with Convolve and automatic differentiation.
func TestAgainstPlainGoMLX(t *testing.T) {
	const batch = 19
	for _, input := range [][]int{{3}, {1, 32, 32}, {3, 17, 22}, {2, 4, 3}} {
		a := network.Architecture{
			Input:             input,
			Trunk:             network.PaperTrunk(input),
			Hidden:            []int{21, 7},
			Outputs:           3,
			Targets:           2,
			UseSkipConnection: true,
		}
		random, width := rand.New(rand.NewPCG(1, 2)), a.Blocks()[len(a.Blocks())-1].FanIn
		var members [2][4][]float32 // Parameters, inputs, masks, and the gradient of the heads.
		var expected [2][][]float32
		for k := range members {
			members[k] = [4][]float32{
				a.InitializeWeights(random, true),
				testkit.Uniform(random, batch*width),
				testkit.Uniform(random, batch*28),
				testkit.Uniform(random, batch*6),
			}
			for i, v := range members[k][2] {
				members[k][2][i] = max(v+0.5, 0)
			}
			copy(
				members[k][0][a.ParameterCount()-2*width:],
				testkit.Uniform(random, 2*width),
			) // The skip connection starts at zero.
			expected[k] = testkit.RunGraph(t, testkit.Open(t, "go:plain"), func(in []*Node) []*Node {
				out := Reshape(
					testkit.PlainNetwork(a, testkit.Unflatten(a, in[0]), Reshape(in[1], batch, -1), Reshape(in[2], batch, -1)),
					-1,
				)
				return []*Node{out, autodiff.Gradient(ReduceAllSum(Mul(out, in[3])), in[0])[0]}
			}, members[k][:]...)
		}
		t.Run(fmt.Sprint(input), func(t *testing.T) {
			testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
				count := min(b.For(input).Members, 2)
				if strings.HasPrefix(b.Label(), "xla") {
					count = 2 // Grouped convolutions, as on a GPU.
				}
				var inputs [4][]float32
				for _, member := range members[:count] {
					for i := range inputs {
						inputs[i] = append(inputs[i], member[i]...)
					}
				}
				for _, spectral := range []bool{false, true} {
					actual := testkit.RunGraph(t, b, func(in []*Node) []*Node {
						byRow := func(n *Node) *Node { return Reshape(n, count, batch, -1) }
						heads, pullback := a.Apply(Reshape(in[0], count, -1), byRow(in[1]), byRow(in[2]), spectral)
						return []*Node{Concatenate(heads, 2), pullback(Split(byRow(in[3]), 2, a.Outputs))}
					}, inputs[:]...)
					for k := range count {
						testkit.RequireClose(
							t,
							expected[k][0],
							actual[0][k*batch*6:][:batch*6],
							1e-5,
							fmt.Sprint("output, spectral ", spectral),
						)
						for i, block := range a.Blocks() {
							testkit.RequireClose(
								t,
								expected[k][1][block.Start:][:block.Size],
								actual[1][k*a.ParameterCount()+block.Start:][:block.Size],
								1e-4,
								fmt.Sprint("gradient ", i, ", spectral ", spectral),
							)
						}
					}
				}
			})
		})
	}
}

// The pullbacks of the forward pass's own operations are checked against central differences along random directions.
func TestPullbackWithInputScalesAndJoinedFeatures(t *testing.T) {
	const batch, step = 5, 1e-3
	image := []int{1, 6, 5}
	for _, a := range []network.Architecture{
		{Input: []int{4}, UseSkipConnection: true, UseInputScales: true},
		{Input: image, Trunk: network.CompactTrunk(image), Features: 3},
	} {
		a.Hidden, a.UseSiLU = []int{7}, true
		a.Outputs, a.Targets = 2, 1
		require.NoError(t, a.Check())
		random := rand.New(rand.NewPCG(1, 2))
		weights := a.InitializeWeights(random, true)
		for i, offset := range testkit.Uniform(random, len(weights)) {
			weights[i] += offset / 4
		}
		x := testkit.Uniform(random, batch*a.RowWidth())
		evaluate := func(weights []float32) (sum float32, gradient []float32) {
			results := testkit.RunGraph(t, testkit.Open(t, "go"), func(in []*Node) []*Node {
				heads, pullback := a.Apply(Reshape(in[0], 1, -1), Reshape(in[1], 1, batch, -1), nil, false)
				ones := OnesLike(heads[0])
				return []*Node{ReduceAllSum(Add(heads[0], heads[1])), pullback([]*Node{ones, ones})}
			}, weights, x)
			return results[0][0], results[1]
		}
		_, gradient := evaluate(weights)
		for _, block := range a.Blocks() {
			above, below := slices.Clone(weights), slices.Clone(weights)
			var actual float32
			for i, direction := range testkit.Uniform(random, block.Size) {
				above[block.Start+i] += step * direction
				below[block.Start+i] -= step * direction
				actual += direction * gradient[block.Start+i]
			}
			upper, _ := evaluate(above)
			lower, _ := evaluate(below)
			assert.InDelta(t, (upper-lower)/(2*step), actual, 0.01+0.03*math.Abs(float64(actual)), "%+v", block)
		}
	}
}
