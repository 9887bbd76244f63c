package method

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNameRoundTripsEveryParameter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fraction := rapid.Float64Range(1e-9, 0.99)
		first, last := fraction.Draw(t, "first"), fraction.Draw(t, "last")
		betas := append(Betas(), ConstantBeta(first), LinearBeta(first, last), StepBeta(first, last))
		ensemble := DeepEnsemble{rapid.SampledFrom(betas).Draw(t, "β")}
		for _, m := range []Method{
			ensemble, MeanVariance{ensemble}, Dropout{ensemble, 0}, Dropout{ensemble, 0.1 + first/2},
			Evidential{first}, SimpleEvidential{last}, Evidential{NoPenalty},
			Mixture{5}, LinearisedLaplace{ensemble}, LinearisedLaplace{Mixture{2}},
		} {
			parsed, err := Parse(m.Describe().Name)
			require.NoError(t, err)
			require.Equal(t, m, parsed)
		}
	})
}

func TestParseRejectsInvalidNames(t *testing.T) {
	for name, expected := range map[string]string{
		"bnn": "de, der", "de-lambda-1": "unknown", "cqr-beta-1": "unknown", "dropout-rate-0": "unknown",
		"de-beta-2": "β = 2", "dropout-rate-1": "rate is 1",
		"mixture-components-1": "1 components", "lla-lla": "already has",
	} {
		_, err := Parse(name)
		assert.ErrorContains(t, err, expected, name)
	}
}
