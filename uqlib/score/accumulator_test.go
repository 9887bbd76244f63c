package score

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestScoresDoNotDependOnRowOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, mean, sigma := drawTiedRows(t)
		order := rand.New(rand.NewPCG(1, 2)).Perm(len(y))
		actual := scoreAll(t, selectRows(y, order), selectRows(mean, order), selectRows(sigma, order))
		assertScoresInDelta(t, scoreAll(t, y, mean, sigma), actual, 1e-10)
	})
}
