package study_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/valuecodec"
	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestShippedRunPredictsEquallyOnEveryBackend(t *testing.T) {
	cell := study.Cell{Method: method.Evidential{}, Data: synth.Galaxies, Inject: synth.Input, Sigma: 0.1}
	cell.Recipe = train.Paper
	expected := trainCells(t, cell)[0].SigmaAleatoric
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		run, err := study.Runner{Store: t.TempDir(), Backend: b}.LoadCheckpoint(t.Context(), cell)
		require.NoError(t, err)
		testkit.RequireClose(t, expected, run.SigmaAleatoric, 1e-4)
	})
}

func TestRunSurvivesTheNotebookCodec(t *testing.T) {
	cell := newSmallCell()
	cell.Adjust = func(p *train.Plan) { p.Hidden = []int{5} }
	original := trainCells(t, cell)[0]
	valuecodec.Register(original.Cell.Method, original.Cell.Data, original.Cell.Inject)
	groups, rejected := valuecodec.Partition([]valuecodec.Variable{{Name: "run", Pointer: &original}}, 1<<30)
	require.Empty(t, rejected)
	var encoded bytes.Buffer
	require.NoError(t, groups[0].Encode(&encoded))
	var restored *study.Run
	require.NoError(t, valuecodec.Decode(encoded.Bytes(), []valuecodec.Variable{{Name: "run", Pointer: &restored}}))

	assert.Equal(t, original.Summary(), restored.Summary())
	assert.Equal(t, original.Key, computeKey(t, restored.Cell))
	test, err := restored.TestSet()
	require.NoError(t, err)
	predictions, err := restored.Predict(t.Context(), test)
	require.NoError(t, err)
	testkit.RequireClose(t, original.SigmaTotal, predictions.SigmaTotal, 1e-4)
}
