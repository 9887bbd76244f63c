package network_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/network"
)

func TestApplyDropoutMaskMatchesGraphMask(t *testing.T) {
	a := network.Architecture{Input: []int{3}, Hidden: []int{5, 4}, Outputs: 2, Targets: 1}
	random := rand.New(rand.NewPCG(3, 4))
	weights, mask := a.InitializeWeights(random, true), []float32{2, 0, 2, 2, 0, 0, 2, 2, 2}
	actual := testkit.RunGraph(t, testkit.Open(t, "go"), func(in []*Node) []*Node {
		x := Reshape(in[2], 1, 1, -1)
		masked, _ := a.Apply(InsertAxes(in[0], 0), x, Reshape(in[3], 1, 1, -1), false)
		maskedWeights, _ := a.Apply(InsertAxes(in[1], 0), x, nil, false)
		return []*Node{Concatenate(masked, 2), Concatenate(maskedWeights, 2)}
	}, weights, a.ApplyDropoutMask(weights, mask), testkit.Uniform(random, 3), mask)
	testkit.RequireClose(t, actual[0], actual[1], 1e-6, "output")
}

func TestPaperArchitecture(t *testing.T) {
	input := []int{1, 32, 32}
	a := network.Architecture{
		Input:   input,
		Trunk:   network.PaperTrunk(input),
		Hidden:  []int{64, 64},
		Outputs: 2,
		Targets: 1,
	}
	require.NoError(t, a.Check())
	assert.Equal(t, 250+1230+630+460+910+361*64+65*64+65*2, a.ParameterCount())
	first := a.InitializeWeights(rand.New(rand.NewPCG(5, 6)), false)[:245]
	for _, extreme := range []float32{-slices.Min(first), slices.Max(first)} {
		assert.True(t, extreme >= 0.13 && extreme <= 1.0/7, "the first kernel reaches %v, expected about 1/7", extreme)
	}
	a.Input = []int{1, 4, 4}
	assert.ErrorContains(t, a.Check(), "invalid architecture")
	a.Input = []int{1, 4000, 4000}
	assert.ErrorContains(t, a.Check(), "parameters")
}

func TestCompactTrunkFitsEverySize(t *testing.T) {
	for height := 1; height <= 70; height++ {
		for _, width := range []int{1, 2, 9, height, 4096 / height} {
			input := []int{1, height, width}
			a := network.Architecture{Input: input, Trunk: network.CompactTrunk(input), Outputs: 1, Targets: 1}
			require.NoError(t, a.Check(), "%v", input)
			require.LessOrEqual(t, a.Blocks()[2*len(a.Trunk)].FanIn, 256, "%v", input)
		}
	}
}
