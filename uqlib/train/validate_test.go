package train

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestDeadMembersAreReplaced(t *testing.T) {
	testkit.OnEachBackend(t, func(t *testing.T, b *backend.Backend) {
		job := newSmallJob(t, Paper, method.DeepEnsemble{}, 2, 5)
		job.Backend, job.Train = b, generateLineSet(1, 1000)
		start, err := job.initializeEnsemble()
		require.NoError(t, err)
		bias := start.Architecture.Blocks()[3]
		for i := range bias.Size {
			start.Members[1].Weights[bias.Start+i] = -1000
		}
		job.Resume = start
		ensemble := mustFit(t, job)
		assert.Zero(t, ensemble.Members[0].Restarts)
		assert.Equal(t, 1, ensemble.Members[1].Restarts)
		assert.Len(t, ensemble.Members[1].History, 5)
		assert.Equal(t, 1, ensemble.Replaced())
	})
}

func TestFailuresNameTheMember(t *testing.T) {
	job := newSmallJob(t, Paper, method.DeepEnsemble{}, 1, 5)
	job.Plan.Rate = 1e30
	ensemble, err := Fit(t.Context(), job)
	assert.ErrorContains(t, err, "member 1 diverged in epoch 1")
	assert.Nil(t, ensemble)

	job.Plan.Rate = 1e-3
	for i := 0; i < len(job.Train.X); i += 2 {
		job.Train.X[i] *= 1e-12 // Below float32 resolution in the first layer, unless standardised.
	}
	_, err = Fit(t.Context(), job)
	assert.ErrorContains(t, err, "member 1 died 21 times")
	assert.ErrorContains(t, err, "recommended")
}
