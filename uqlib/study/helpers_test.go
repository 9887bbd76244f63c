package study_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
)

// uniformNoise is a user-defined noise that has a built-in one's name at every width.
type uniformNoise struct{ width float64 }

func (uniformNoise) Name() string { return "output" }

func (u uniformNoise) Add(random *rand.Rand, e *synth.Example, sigmaY float64) error {
	e.Y += u.width * sigmaY * (random.Float64() - 0.5)
	return nil
}

// userMethod is a user-defined method that has a built-in one's name and title at every λ.
type userMethod struct{ method.Evidential }

func (userMethod) Describe() method.Description { return method.Evidential{}.Describe() }

func newSmallCell() study.Cell {
	return study.Cell{Sigma: 0.1, Members: 2, Epochs: 3, TrainRows: 500, ValidationRows: 100, TestRows: 200}
}

// newRunner saves after every epoch, and writes its warnings to log.
func newRunner(t testing.TB, storeDirectory string, log io.Writer) study.Runner {
	return study.Runner{
		Store: storeDirectory, Backend: testkit.Open(t, "go"), SaveEvery: time.Nanosecond,
		Log: func(line string) { fmt.Fprintln(log, line) },
	}
}

// trainCells uses an empty store.
func trainCells(t *testing.T, cells ...study.Cell) []*study.Run {
	t.Helper()
	runs, err := newRunner(t, t.TempDir(), io.Discard).TrainAll(t.Context(), cells)
	require.NoError(t, err)
	return runs
}

func computeKey(t *testing.T, cell study.Cell) string {
	t.Helper()
	key, err := cell.Key()
	require.NoError(t, err)
	return key
}
