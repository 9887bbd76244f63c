package method

import (
	"errors"
	"math"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// customLoss is a user's method, whose name stays the same whatever its loss.
type customLoss struct {
	DeepEnsemble
	loss func(h Head, y *Node) *Node
}

func (e customLoss) Loss(h Head, y *Node) *Node { return e.loss(h, y) }

func TestFingerprintFollowsTheGraph(t *testing.T) {
	methods := []Method{
		DeepEnsemble{}, DeepEnsemble{LinearBeta(1, 0)}, DeepEnsemble{StepBeta(1, 0)},
		Evidential{}, Evidential{0.0100001}, Dropout{}, Dropout{Rate: 0.2},
	}
	for _, loss := range []func(h Head, y *Node) *Node{
		func(h Head, y *Node) *Node { return Sub(h.Raw[0], y) },
		func(h Head, y *Node) *Node { return Sub(y, h.Raw[0]) },
		func(h Head, y *Node) *Node { return Sub(y, h.Raw[1]) },
		func(h Head, y *Node) *Node { return Mul(h.Raw[0], Sub(y, h.Raw[1])) },
		func(h Head, y *Node) *Node { return Mul(StopGradient(h.Raw[0]), Sub(y, h.Raw[1])) },
		func(h Head, y *Node) *Node { return Mul(h.Raw[0], Reverse(y, 1)) },
		func(h Head, y *Node) *Node { return Mul(h.Raw[0], Reverse(y, 2)) },
	} {
		methods = append(methods, customLoss{loss: loss})
	}
	seen := map[string]int{}
	for i, m := range methods {
		first, err := Fingerprint(m, paper)
		require.NoError(t, err)
		second, err := Fingerprint(m, paper)
		require.NoError(t, err)
		assert.Equal(t, first, second, "method %d", i)
		assert.NotContains(t, seen, first, "method %d", i)
		seen[first] = i
	}
}

func TestFingerprintRejectsInvalidMethods(t *testing.T) {
	for word, m := range map[string]Method{
		"β = 2": DeepEnsemble{ConstantBeta(2)}, "λ is NaN": Evidential{math.NaN()},
		"λ is -1": SimpleEvidential{-1}, "rate is 1": Dropout{Rate: 1},
		"shape":          customLoss{loss: func(h Head, _ *Node) *Node { return ReduceAllSum(h.Raw[0]) }},
		"does not build": customLoss{loss: func(h Head, _ *Node) *Node { return h.Raw[2] }},
	} {
		_, err := Fingerprint(m, standard)
		assert.ErrorContains(t, err, word)
	}
}

// Without the frozen hashes, a built-in fingerprint holds the name, where a graph fingerprint holds a hash.
func TestBuiltInFingerprintsDoNotDependOnGraphText(t *testing.T) {
	original := frozenHashes
	t.Cleanup(func() { frozenHashes = original })
	frozenHashes = nil
	for _, p := range []Parametrisation{paper, standard} {
		for _, m := range append(All(), Evidential{0.05}, DeepEnsemble{LinearBeta(0.9, 0.1)}) {
			canonical, _ := canonicalise(m, p)
			require.NotNil(t, canonical, "add %T to canonicalise and frozenChecksums", m)
			fingerprint, err := Fingerprint(m, p)
			require.NoError(t, err)
			assert.Contains(t, fingerprint, " "+canonical.Describe().Name+"{")
		}
	}
}

// The expected values are those of the first release. If GoMLX changes them, runs that it stored for
// a user's method, or for a built-in one with custom parameters, need a migration.
func TestGraphFingerprintMatchesFirstRelease(t *testing.T) {
	for expected, m := range map[string]Method{
		"4 0 6b8bdd2cdbb99bfb98099c9e85f3f7e7da91ead1b33df5d22dcddb037bb535e7":   Evidential{0.05},
		"2 0 0ca49f13f18752ec9f5ec6b25df141788464a75cd4e7f55458b2aab0ad0dd134":   DeepEnsemble{LinearBeta(0.9, 0.1)},
		"2 0.2 45e5f78034159387a4479c7c80ed0e03b730191fecb8a1c9ae60e22fecb2b920": Dropout{Rate: 0.2},
	} {
		actual, err := GraphFingerprint(m, standard)
		require.NoError(t, err)
		assert.Equal(t, expected, actual)
	}
}

func TestExplicitDefaultsHaveTheDefaultFingerprint(t *testing.T) {
	for explicit, implicit := range map[Method]Method{
		Evidential{0.01}: Evidential{}, SimpleEvidential{0.01}: SimpleEvidential{}, Dropout{Rate: 0.05}: Dropout{},
	} {
		expected, errImplicit := Fingerprint(implicit, paper)
		actual, errExplicit := Fingerprint(explicit, paper)
		require.NoError(t, errors.Join(errImplicit, errExplicit))
		assert.Equal(t, expected, actual)
	}
}

func TestChecksumDetectsAnEditedLoss(t *testing.T) {
	edited := customLoss{loss: func(h Head, y *Node) *Node { return MulScalar(DeepEnsemble{}.Loss(h, y), 1.01) }}
	unmodifiedCache.Clear()
	t.Cleanup(unmodifiedCache.Clear)
	assert.False(t, isUnmodified(edited, paper))
}
