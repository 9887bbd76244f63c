package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

// runReproduce uses an empty default store.
func (f sweepFixture) runReproduce(flags ...string) (string, error) {
	f.t.Setenv("DEEPUQ_STORE", filepath.Join(f.directory, "default"))
	return f.runDeepuq(append([]string{"reproduce", "--out", f.outputDirectory}, flags...)...)
}

func TestReproduceWritesTheReportFromShippedWeights(t *testing.T) {
	f := newSweepFixture(t)
	output, err := f.runReproduce("--data=0d", "--inject=output", "--noise=0.1,0.01,0.1")
	require.NoError(t, err)
	assert.Contains(t, output, "Runs shipped with deepuq: 4")
	files := f.readFiles(f.outputDirectory)
	assert.Len(t, files, 17)
	assert.Regexp(t, `\| DER +\| 0D, output +\| +0.1 \| +0.0\d{4} \| +0.0097 \| +-0.\d{4} \| +-0.8728 \|`,
		files["table2.md"])
	assertContainsAll(t, files["sigma.md"], "0.0865 ± 0.0087", "Within tolerance")
	lines := strings.Split(strings.TrimSpace(files["results.csv"]), "\n")
	require.Len(t, lines, 5)
	assert.Regexp(t, "^method,data,inject,sigma_y,val_mse,val_loss,sigma_mean,sigma_std,calibrated,sigma_rms,", lines[0])
	assert.Regexp(t, "^der,0d,output,0.1,", lines[3])
}

func TestReproduceDoesNotCompareAnotherRecipeWithThePaper(t *testing.T) {
	f := newSweepFixture(t)
	output, err := f.runReproduce(
		"--recipe=recommended", "--method=der", "--data=0d", "--inject=output", "--noise=0.1", "--epochs=1", "--members=1")
	require.NoError(t, err)
	assert.NotContains(t, output, "differs")
	files := f.readFiles(f.outputDirectory)
	assert.NotContains(t, files["sigma.md"], "outside")
	assert.NotContains(t, files["table2.md"], "-0.8728")
	assert.Contains(t, files["table2.md"], "standardised labels")
}

func TestReproduceWithAStoreUsesOnlyThatStore(t *testing.T) {
	f := newSweepFixture(t)
	for _, expected := range []string{"Runs trained now: 2", "Runs loaded from the store: 2"} {
		output, err := f.runReproduce(
			"--store", f.storeDirectory, "--data=1d", "--inject=output", "--noise=0.1", "--epochs=2", "--members=3")
		require.NoError(t, err)
		assert.Contains(t, output, expected)
		assertContainsAll(t, f.readFiles(f.outputDirectory)["results.csv"], ",paper,0,2000,3,2,", ",paper,0,2000,1,2,")
		assert.NoDirExists(t, os.Getenv("DEEPUQ_STORE"))
	}
}

func TestReproduceKeepsMethodsThatDifferInAParameter(t *testing.T) {
	f := newSweepFixture(t)
	_, err := f.runReproduce(
		"--method=der,der-lambda-0.05,DER", "--data=1d", "--inject=output", "--noise=0.1", "--epochs=1")
	require.NoError(t, err)
	results, err := sweep.ReadCSV(filepath.Join(f.outputDirectory, "results.csv"))
	require.NoError(t, err)
	require.Len(t, results, 2)
	assert.Equal(t, "der-lambda-0.05", results[1].Method)
}

func TestReproduceRunsEveryMethod(t *testing.T) {
	f := newSweepFixture(t)
	_, err := f.runReproduce("--method="+strings.Join(method.Names(), ","),
		"--recipe=recommended", "--data=1d", "--inject=output", "--noise=0.1", "--epochs=3", "--members=2")
	require.NoError(t, err)
	results, err := sweep.ReadCSV(filepath.Join(f.outputDirectory, "results.csv"))
	require.NoError(t, err)
	require.Len(t, results, len(method.Names()))
	for _, result := range results {
		assert.InDelta(t, 0.9, result.Coverage90, 0.05, result.Method)
		assert.Empty(t, result.MethodVariant, result.Method)
	}
}

func TestReproduceRefusesInvalidFlags(t *testing.T) {
	for flags, expected := range map[string]string{
		"--noise=-0.1": "-0.1", "--noise=NaN": "NaN", "--noise=big": "big", "--method=bnn": "bnn", "--data=3d": "3d",
		"--inject=both-ends": "both-ends", "--recipe=best": "best", "--members=0": "--members is 0",
		"--epochs=0": "--epochs is 0", "--members=5000": "5000", "--out=/dev/null/x": "--out",
		"--ten-seeds --recipe=recommended": "omit --recipe", "--ten-seeds --seed=1": "--seed",
		"--ten-seeds --noise=0.2": "de/0d/output/0.2",
	} {
		f := newSweepFixture(t)
		_, err := f.runReproduce(strings.Fields(flags)...)
		require.ErrorContains(t, err, expected, flags)
		assert.NotContains(t, err.Error(), "\n")
		assert.NoDirExists(t, f.outputDirectory)
	}
}

func TestReproduceDrawsTenSeedsWithoutTraining(t *testing.T) {
	f := newSweepFixture(t)
	output, err := f.runReproduce("--ten-seeds", "--data=0d", "--inject=output", "--noise=0.1")
	require.NoError(t, err)
	assertContainsAll(t, output, "Runs shipped with deepuq: 11", "medians over seeds: 2 of 2")
	assert.NoDirExists(t, os.Getenv("DEEPUQ_STORE"))
	assert.FileExists(t, filepath.Join(f.outputDirectory, "figure2_seeds.png"))
}
