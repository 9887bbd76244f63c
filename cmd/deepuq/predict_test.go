package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/table"
)

func TestPredictKeepsDecimalCommas(t *testing.T) {
	rows := writeTestFile(t, "rows.csv", "Site;X;dx\nb;1,000;0,1\nb;99;0,1\n")
	out, log, err := runCommand(t, "predict", version1Model, rows)
	require.NoError(t, err)
	assert.Regexp(t, `^Site;X;dx;mean;.*\nb;1,000;0,1;2,.*;0\nb;99;.*;1\n$`, out)
	assert.Regexp(t, `1 of 2 rows.*data row 2\): column "x"`, log)
}

func TestPredictReadsTheNamedEncoding(t *testing.T) {
	rows := writeTestFile(t, "rows.csv", "name,site,x,dx\nG\xf6del,b,1,0.1\n")
	out, _, err := runCommand(t, "predict", version1Model, rows, "--encoding", "windows-1252")
	require.NoError(t, err)
	assert.Contains(t, out, "\nGödel,b,")
}

func TestPredictWritesTheFormatThatTheNameAsksFor(t *testing.T) {
	rows := writeTestFile(t, "rows.csv", "site,x,dx\nb,1,0.1\nb,,0.1\n")
	path := filepath.Join(t.TempDir(), "out.parquet")
	_, log, err := runCommand(t, "predict", version1Model, rows, "--out", path, "--quantiles=0.05,0.5", "--samples=2")
	require.NoError(t, err)
	assert.Contains(t, log, "An input is missing in 1 of 2 rows")
	assert.True(t, strings.HasPrefix(readTestFile(t, path), "PAR1"))
	written, err := table.Read(path, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"q0.05", "q0.5", "sample1", "sample2", "outside_training"}, written.Names()[9:])

	_, _, err = runCommand(t, "predict", version1Model, rows, "--out", path+".xlsx")
	assert.ErrorContains(t, err, ".parquet")
	assert.NoFileExists(t, path+".xlsx")
}

func TestPredictSeedSelectsTheSamples(t *testing.T) {
	rows := writeTestFile(t, "rows.csv", "site,x,dx\nb,1,0.1\n")
	predictWithSeed := func(seed string) string {
		out, _, err := runCommand(t, "predict", version1Model, rows, "--samples", "3", "--seed", seed)
		require.NoError(t, err)
		return out
	}
	first := predictWithSeed("1")
	assert.Equal(t, first, predictWithSeed("1"))
	assert.NotEqual(t, first, predictWithSeed("2"))
}
