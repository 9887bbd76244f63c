package method

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLaplaceTermChangesTheFingerprint(t *testing.T) {
	for _, base := range []Method{DeepEnsemble{}, Mixture{}, customLoss{loss: DeepEnsemble{}.Loss}} {
		plain, err := Fingerprint(base, standard)
		require.NoError(t, err)
		withTerm, err := Fingerprint(LinearisedLaplace{Base: base}, standard)
		require.NoError(t, err)
		assert.NotEqual(t, plain, withTerm)
	}
}
