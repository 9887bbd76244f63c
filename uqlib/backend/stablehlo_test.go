package backend_test

import (
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
)

func buildSum(inputs []*graph.Node) []*graph.Node {
	return []*graph.Node{graph.Add(inputs[0], inputs[1])}
}

func TestStableHLOReturnsOneModule(t *testing.T) {
	xla := testkit.Open(t, testkit.XLAConfig())
	program, err := xla.StableHLO(buildSum, []float32{1, 2}, []float32{3, 4})
	require.NoError(t, err)
	const expected = `^module @\w+ \{\n  func.func @main.*\n.*"stablehlo.add".*tensor<2xf32>\n.*return.*\n  \}\n\}$`
	assert.Regexp(t, expected, program)
	assert.False(t, klog.V(1).Enabled())

	_, err = xla.StableHLO(buildSum, []float32{1, 2}, []float32{3, 4, 5})
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "\n")
}

func TestStableHLORequiresXLA(t *testing.T) {
	_, err := testkit.Open(t, "go").StableHLO(buildSum, float32(1), float32(2))
	assert.ErrorContains(t, err, "does not use StableHLO")
}
