package main

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/report"
)

// runScore returns the JSON of score, and its messages.
func runScore(t *testing.T, args ...string) (result report.Report, log string) {
	t.Helper()
	out, log, err := runCommand(t, append([]string{"score", "--json"}, args...)...)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal([]byte(out), &result))
	return result, log
}

func TestScoreMatchesUncertaintyToolbox(t *testing.T) {
	const reference = "../../uqlib/score/testdata/predictions"
	reportPath := filepath.Join(t.TempDir(), "report.html")
	out, _, err := runCommand(
		t,
		"score",
		reference+".csv",
		"--target=y",
		"--sigma=sigma",
		"--json",
		"--report",
		reportPath,
	)
	require.NoError(t, err)
	var expected, actual map[string]float64
	require.NoError(t, json.Unmarshal([]byte(readTestFile(t, reference+"_scores.json")), &expected))
	require.NoError(t, json.Unmarshal([]byte(out), &actual))
	for key, value := range expected {
		assert.InDelta(t, value, actual[key], 1e-9, key)
	}
	assert.Contains(t, readTestFile(t, reportPath), "<h1>Error bars on y in predictions.csv</h1>")
}

func TestScoreErrorsLeaveTheReportUnchanged(t *testing.T) {
	reportPath := writeTestFile(t, "report.html", "previous")
	for expected, contentAndFlags := range map[string][]string{
		`(data row 2), column "dx": "0" is not positive`: {"y,x,dx\n1,1,1\n1,1,0\n", "--mean=x", "--sigma=dx"},
		`column "mean": the empty field is a missing or`: {"y,mean,sigma_total\n1,1,1\n1,,1\n"},
		`the target "y" is missing in every row`:         {"y,mean,sigma_total\n,1,1\n"},
		`has no column "kind"`:                           {"y,mean,sigma_total\n1,1,1\n", "--by=kind"},
		"--bins is 0":                                    {"y,mean,sigma_total\n1,1,1\n", "--bins=0"},
		"do not apply with --model":                      {"y,x\n1,1\n", "--model", version1Model, "--mean=x"},
		`does not predict "x"`:                           {"y,x\n1,1\n", "--model", version1Model, "--target=x"},
	} {
		args := []string{"score", writeTestFile(t, "in.csv", contentAndFlags[0]), "--target=y", "--report", reportPath}
		_, _, err := runCommand(t, append(args, contentAndFlags[1:]...)...)
		assert.ErrorContains(t, err, expected)
	}
	assert.Equal(t, "previous", readTestFile(t, reportPath))

	_, _, err := runCommand(t, "score", reportPath, "--target=y", "--report", reportPath)
	assert.ErrorContains(t, err, "would replace an input")
}
