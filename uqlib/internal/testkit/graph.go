package testkit

import (
	"testing"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
)

// RunGraph builds a graph, runs it once on inputs, and returns its flattened results.
func RunGraph[T any](
	t testing.TB, b *backend.Backend, build func([]*graph.Node) []*graph.Node, inputs ...T,
) (results [][]float32) {
	t.Helper()
	exec, err := graph.NewExec(b.Compute, build)
	require.NoError(t, err)
	defer exec.Finalize()
	arguments := make([]any, len(inputs))
	for i, input := range inputs {
		arguments[i] = input
	}
	outputs, err := exec.Call(arguments...)
	require.NoError(t, err)
	for _, output := range outputs {
		results = append(results, tensors.MustCopyFlatData[float32](output))
	}
	return results
}
