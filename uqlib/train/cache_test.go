package train

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
)

func TestCachedProgramsMatchNewOnes(t *testing.T) {
	cached := *testkit.Open(t, "go")
	cached.CachePrograms = true
	countEntries := func() (count int) {
		for _, entry := range programCache.entries {
			if entry.backend == &cached {
				count++
			}
		}
		return count
	}
	for i, c := range []struct {
		method             method.Method
		seed               uint64
		expectedEntryCount int
	}{{method.Evidential{}, 1, 2}, {method.Evidential{}, 2, 2}, {method.Evidential{Lambda: 0.5}, 2, 4}} {
		job := newSmallJob(t, Recommended, c.method, 1, 2)
		job.Plan.Seed, job.Train = c.seed, generateLineSet(c.seed, 200)
		expected := mustFit(t, job)
		job.Backend = &cached
		assert.Equal(t, expected, mustFit(t, job), "case %d", i)
		assert.Equal(t, c.expectedEntryCount, countEntries(), "case %d", i)
	}
}
