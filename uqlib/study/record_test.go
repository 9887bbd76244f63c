package study_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/network"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

var newFixtureDirectory = flag.String("new-fixtures", "",
	"a new directory, such as testdata/runs/v2, for fixtures in the current run format")

// runFixture is what openRunFile returned for a file when it was written. Fixtures are added, and never rewritten.
type runFixture struct {
	Key                                     string
	Finished                                bool
	Epochs                                  int
	Mean, SigmaAleatoric, SigmaTotal, Upper []float64
}

// openRunFile decodes a file, and predicts for three fixed inputs.
func openRunFile(t testing.TB, key string, content []byte) (record study.Record, actual runFixture, err error) {
	const maxInputWidth = 1 << 12
	if record, err = study.ReadRecord(key, content); err != nil {
		return record, actual, err
	}
	m, err := method.Parse(record.Name.Method)
	if err != nil {
		return record, actual, err
	}
	if err := record.Restore(m); err != nil {
		return record, actual, err
	}
	set := data.Set{Shape: record.Model.InputShape()}
	if set.Width() > maxInputWidth {
		return record, actual, errors.New("the input is too wide for a test")
	}
	for i := range 3 * set.Width() {
		set.X = append(set.X, float32((i*i+1)%7)/float32(set.Width()))
	}
	byTarget, err := record.Model.Predict(t.Context(), testkit.Open(t, "go"), set)
	if err != nil {
		return record, actual, err
	}
	p := byTarget[0]
	actual = runFixture{
		Key: key, Finished: record.Finished, Mean: p.Mean, SigmaAleatoric: p.SigmaAleatoric, SigmaTotal: p.SigmaTotal,
	}
	actual.Epochs, _ = record.Model.Epochs()
	_, actual.Upper, err = p.Interval(0.9)
	return record, actual, err
}

func forEachRunFixture(t testing.TB, visit func(path string, content []byte, expected runFixture)) {
	paths, _ := filepath.Glob("testdata/runs/*/*.run")
	require.GreaterOrEqual(t, len(paths), 3)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		text, err := os.ReadFile(path + ".json")
		require.NoError(t, err)
		var expected runFixture
		require.NoError(t, json.Unmarshal(text, &expected))
		visit(path, content, expected)
	}
}

func writeRunFixtures(t *testing.T, directory string) {
	require.NoError(t, os.Mkdir(directory, 0o777))
	evidential := newSmallCell()
	evidential.Method, evidential.Recipe = method.Evidential{}, train.Paper
	for name, cell := range map[string]study.Cell{
		"ensemble": newSmallCell(), "unfinished": evidential, "galaxies": newResumableCells()[1],
	} {
		ctx, cancel := context.WithCancel(t.Context())
		runner := newRunner(t, t.TempDir(), io.Discard)
		if name == "unfinished" {
			runner.Progress = func(study.Progress) { cancel() }
		}
		_, _ = runner.Train(ctx, cell) // Any failure but the cancellation leaves no file to read.
		cancel()
		key := computeKey(t, cell)
		content, err := os.ReadFile(filepath.Join(runner.Store, key+store.Extension))
		require.NoError(t, err)
		_, fixture, err := openRunFile(t, key, content)
		require.NoError(t, err)
		text, err := json.Marshal(fixture)
		require.NoError(t, err)
		path := filepath.Join(directory, name+store.Extension)
		require.NoError(t, os.WriteFile(path, content, 0o666))
		require.NoError(t, os.WriteFile(path+".json", append(text, '\n'), 0o666))
	}
}

func TestOldRunFilesOpen(t *testing.T) {
	if *newFixtureDirectory != "" {
		writeRunFixtures(t, *newFixtureDirectory)
	}
	forEachRunFixture(t, func(path string, content []byte, expected runFixture) {
		record, actual, err := openRunFile(t, expected.Key, content)
		require.NoError(t, err)
		assert.Equal(t, expected.Finished, actual.Finished, path)
		assert.Equal(t, expected.Epochs, actual.Epochs, path)
		testkit.RequireClose(t, expected.Mean, actual.Mean, 1e-4, path)
		testkit.RequireClose(t, expected.SigmaAleatoric, actual.SigmaAleatoric, 1e-4, path)
		testkit.RequireClose(t, expected.SigmaTotal, actual.SigmaTotal, 1e-4, path)
		testkit.RequireClose(t, expected.Upper, actual.Upper, 1e-4, path)
		if record.Finished {
			return
		}
		set, err := synth.Spec{Sigma: record.Name.SigmaY, Train: record.TrainRows}.Draw(synth.Train)
		require.NoError(t, err)
		stored := record.Model
		resumed, err := train.Fit(t.Context(),
			train.Job{Method: stored.Method, Plan: &stored.Plan, Train: set, Backend: testkit.Open(t, "go"), Resume: stored})
		require.NoError(t, err)
		done, total := resumed.Epochs()
		assert.Equal(t, total, done, path)
		assert.Equal(t, stored.Members[0].History[0], resumed.Members[0].History[0], path)
	})
}

func TestInconsistentRunFilesAreDamaged(t *testing.T) {
	content, err := os.ReadFile("testdata/runs/v1/galaxies.run")
	require.NoError(t, err)
	for name, change := range map[string]func(*study.Record){
		"negative scale":          func(r *study.Record) { r.Model.Calibration[0].Scale.Factor = -1 },
		"zero standard deviation": func(r *study.Record) { r.Model.Scaling.Labels[0].SD = 0 },
		"finished early":          func(r *study.Record) { r.Model.Plan.Epochs++ },
		"too many epochs":         func(r *study.Record) { r.Model.Plan.Epochs, r.Finished = 1, false },
		"no moments to resume":    func(r *study.Record) { r.Model.Plan.Epochs, r.Finished = 11, false },
	} {
		var record study.Record
		format := fileformat.Format{Kind: "run", Version: 1}
		arrays, err := format.Decode(content, &record)
		require.NoError(t, err)
		change(&record)
		changed, err := format.Encode(record, arrays)
		require.NoError(t, err)
		_, _, err = openRunFile(t, record.Key, changed)
		assert.ErrorIs(t, err, store.ErrDamaged, name)
	}
	// The first layer has 2⁶⁴ weights, which overflows an int to zero.
	overflowing := network.Architecture{Input: []int{1 << 20, 1 << 20, 1 << 20}, Hidden: []int{16}, Outputs: 2, Targets: 1}
	assert.ErrorContains(t, overflowing.Check(), "parameters")
}

// FuzzRunFile replaces a substring of a fixture's header, and gives the file a valid checksum.
func FuzzRunFile(f *testing.F) {
	var keys []string
	var bodies [][]byte
	forEachRunFixture(f, func(_ string, content []byte, expected runFixture) {
		keys, bodies = append(keys, expected.Key), append(bodies, content[:len(content)-sha256.Size])
		// Each seed input replaces the first number of one field.
		for _, field := range []string{
			"members", "epochs", "input", "kernel", "channels", "outputs", "targets", "sd", "factor", "rows", "scores",
		} {
			if offset := bytes.Index(content, []byte(`"`+field+`":`)); offset >= 0 {
				offset += bytes.IndexAny(content[offset:], "0123456789")
				for _, number := range []string{"0", "-1", "2", "1e308", "1048576", "4611686018427387904"} {
					f.Add(uint8(len(bodies)-1), uint16(offset), uint8(bytes.IndexAny(content[offset:], ",]}")), number)
				}
			}
		}
	})
	f.Fuzz(func(t *testing.T, fixtureIndex uint8, offset uint16, length uint8, replacement string) {
		i := int(fixtureIndex) % len(bodies)
		start := int(offset) % bytes.Index(bodies[i], []byte("}\n"))
		body := slices.Concat(bodies[i][:start], []byte(replacement), bodies[i][min(start+int(length), len(bodies[i])):])
		checksum := sha256.Sum256(body)
		_, actual, _ := openRunFile(t, keys[i], append(body, checksum[:]...)) // A refused file has no predictions.
		for _, value := range slices.Concat(actual.Mean, actual.SigmaTotal, actual.Upper) {
			require.False(t, math.IsNaN(value) || math.IsInf(value, 0), "%+v", actual)
		}
		for _, sigma := range actual.SigmaTotal {
			require.GreaterOrEqual(t, sigma, 0.0)
		}
	})
}
