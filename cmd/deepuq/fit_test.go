package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/model"
)

// version1Model predicts y = 2x, plus 1 at site b, from the columns x, dx and site.
const version1Model = "../../uqlib/model/testdata/version1.model"

// runCommand runs deepuq in this process.
func runCommand(t *testing.T, args ...string) (out, log string, err error) {
	var outBuilder, logBuilder strings.Builder
	err = run(&console{ctx: t.Context(), out: &outBuilder, log: &logBuilder}, args)
	return outBuilder.String(), logBuilder.String(), err
}

// writeTestFile writes a file in a new temporary directory, and returns its path.
func writeTestFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func readTestFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// formatNoisyRows has y = x and a target "b, c" = 100 − x, each with noise of σ = 1.
func formatNoisyRows(rowCount int, seed uint64) string {
	text := "name,x,y,\"b, c\"\n"
	random := rand.New(rand.NewPCG(seed, 0))
	for row := range rowCount {
		x := random.NormFloat64()
		text += fmt.Sprintf("star %d,%.3f,%.3f,%.3f\n", row, x, x+random.NormFloat64(), 100-x+random.NormFloat64())
	}
	return text
}

func TestFitPredictScore(t *testing.T) {
	directory := t.TempDir()
	modelPath, outPath := filepath.Join(directory, "model"), filepath.Join(directory, "out.csv")
	out, log, err := runCommand(t, "fit", writeTestFile(t, "rows.csv", formatNoisyRows(300, 1)),
		"--target", "y", "--target", "b, c", "--out", modelPath)
	require.NoError(t, err)
	assert.Contains(t, out, "300 rows")
	assert.Contains(t, out, "| b, c ")
	assert.Contains(t, log, `"name" is not used`)

	newRows := writeTestFile(t, "new.csv", formatNoisyRows(1000, 2))
	_, _, err = runCommand(t, "predict", modelPath, newRows, "--out", outPath)
	require.NoError(t, err)
	assert.Contains(t, readTestFile(t, outPath), `name,x,y,"b, c",y_mean,y_sigma_aleatoric,`)
	assert.Contains(t, readTestFile(t, outPath), `"b, c_upper",outside_training`+"\nstar 0,")
	for _, target := range []string{"y", "b, c"} {
		out, _, err := runCommand(t, "score", outPath, "--target", target, "--json")
		require.NoError(t, err)
		var scores map[string]any
		require.NoError(t, json.Unmarshal([]byte(out), &scores))
		assert.EqualValues(t, 1000, scores["rows"])
		assert.InDelta(t, 1, scores["rmse"], 0.1)
		assert.InDelta(t, 0.9, scores["interval_coverage"], 0.07)
	}
}

func TestFailuresLeaveOutputFilesUnchanged(t *testing.T) {
	earlier := writeTestFile(t, "earlier", "kept")
	rows := writeTestFile(t, "rows.csv", "x,dx,site,y\n1,0.1,a,2\n2,0,b,3\noops,0.1,a,2\n")
	for expected, args := range map[string][]string{
		"20 are needed":                   {"fit", rows, "--target", "y", "--out", earlier},
		"would replace an input":          {"fit", earlier, "--target", "y", "--out", earlier},
		"cannot write to the directory":   {"fit", rows, "--target", "y", "--out", filepath.Join(earlier, "a", "b")},
		"is a directory or a device":      {"predict", version1Model, rows, "--out", t.TempDir()},
		`(data row 3), column "x": "oops`: {"predict", version1Model, rows, "--out", earlier},
		"not a deepuq model file":         {"predict", rows, version1Model},
		`--missing: expected a finite`:    {"fit", rows, "--target", "y", "--out", earlier, "--missing", "none"},
		"--epochs is 0":                   {"fit", rows, "--target", "y", "--out", earlier, "--epochs", "0"},
		"--hidden has the width 0":        {"fit", rows, "--target", "y", "--out", earlier, "--hidden", "8,0"},
		"1.5":                             {"predict", version1Model, rows, "--quantiles", "1.5", "--out", earlier},
		"90":                              {"predict", version1Model, rows, "--level", "90"},
	} {
		out, _, err := runCommand(t, args...)
		assert.ErrorContains(t, err, expected)
		assert.Empty(t, out, expected)
		assert.Equal(t, "kept", readTestFile(t, earlier), expected)
	}
}

func TestAmbiguousSentinelNamesBothFlags(t *testing.T) {
	rows := writeTestFile(t, "rows.csv", formatNoisyRows(40, 1)+"a,0,-200,100\nb,1,-200,99\n")
	fit := []string{"fit", rows, "--target", "y", "--inputs", "x", "--epochs", "1", "--out", rows + ".model"}
	_, _, err := runCommand(t, fit...)
	assert.ErrorContains(t, err, "add --missing -200 if it means a missing value, or --keep-wild")
	for flags, expected := range map[string]string{
		"--missing -200":              "40 rows",
		"--missing=-7,-200":           "40 rows",
		"--missing -200 --missing -7": "40 rows",
		"--keep-wild":                 "42 rows",
	} {
		out, _, err := runCommand(t, append(fit, strings.Fields(flags)...)...)
		require.NoError(t, err, flags)
		assert.Contains(t, out, expected, flags)
	}
}

func TestFitPassesItsFlagsToTheModel(t *testing.T) {
	formatRows := func(rowCount int) string {
		text := "batch,when,w,x,dy,y\n"
		random := rand.New(rand.NewPCG(uint64(rowCount), 0))
		for row := range rowCount {
			x := random.NormFloat64()
			text += fmt.Sprintf("%d,%d,%d,%.3f,0.1,%.3f\n", row/4, row, row%10, x, x+random.NormFloat64())
		}
		return text
	}
	rows := writeTestFile(t, "rows.csv", formatRows(100))
	_, log, err := runCommand(t, "fit", rows, "--target", "y", "--out", rows+".model", "--group", "batch",
		"--time", "when", "--weight", "w", "--error", "y=dy", "--calibration", writeTestFile(t, "c.csv", formatRows(37)),
		"--hidden", "8,4", "--members", "3", "--epochs", "2")
	require.NoError(t, err)
	for _, note := range []string{`"batch" defines 25 groups`, `"when" is the time`, `"w" is 0 in 10 of 100 rows`} {
		assert.Contains(t, log, note)
	}
	m, err := model.Load(rows + ".model")
	require.NoError(t, err)
	assert.Equal(t, []string{"when", "x"}, m.Inputs())
	assert.Equal(t, 37, m.Summary.CalibrationRows)
	assert.Contains(t, m.Summary.Architecture, "8, 4 units")
	assert.Zero(t, m.Summary.Networks%3)
}
