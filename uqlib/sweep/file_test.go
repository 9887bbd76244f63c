package sweep_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

func parseSweep(t testing.TB, text string) *sweep.Sweep {
	t.Helper()
	s, err := sweep.Parse([]byte(text))
	require.NoError(t, err)
	return s
}

func describeCells(cells []study.Cell) (descriptions []string) {
	for _, cell := range cells {
		descriptions = append(descriptions, sweep.Describe(cell))
	}
	return descriptions
}

func TestEquivalentFilesGiveEqualSweeps(t *testing.T) {
	const canonical = "method: [de]\nnoise: [0.01, 0.1]\ntrain_rows: 10000\nseeds: 8-10\n"
	expected := describeCells(parseSweep(t, canonical).Cells)
	require.Len(t, expected, 24)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(canonical, "\n", "\r\n"),
		"\xff\xfe" + strings.Join(strings.Split(canonical, ""), "\x00") + "\x00", // UTF-16.
		"%YAML 1.2\n---\n" + canonical,
		"# A comment\n---\nversion: 1\nMethods: DE # too\nnoise:\n  - 1e-2\n  - .1\n  - '0.10'\n" +
			"train-rows: 10_000\nseed:\n- 010\n- 8..9\n- 9",
		`{"method": "de", "noise": [0.01, 0.1], "train_rows": 1e4, "seeds": [8, "9 - 10"]}`,
	} {
		assert.Equal(t, expected, describeCells(parseSweep(t, text).Cells), text)
	}
}

// invalidFiles maps each file to substrings of its error.
var invalidFiles = map[string][]string{
	"":                                  {"no settings"},
	"# nothing\n":                       {"no settings"},
	"- de\n- der":                       {"no settings"},
	"data: 0d\nsigma: 0.1":              {"line 2", `"sigma"`, "noise"},
	"# a\r\n# b\r\nsigma: 0.1":          {"line 3"},
	"method:\n  - de\n  - dre":          {"line 3", `"dre"`},
	"method: de\nmethods: der":          {"line 2", "repeats line 1"},
	"method: de\nmethod: der":           {"line 2", "method"},
	"method: de, der":                   {"line 1", "brackets"},
	"method: [de, der":                  {"line 1", "YAML"},
	"method: [[de]]":                    {"line 1", "plain"},
	"method: &a [de]\ndata: *a":         {"line 1", "plain"},
	"method:\ndata: 0d":                 {"line 1", "no value"},
	"method: []":                        {"line 1", "no value"},
	"data: 0d\nnoise: -0.1":             {"line 2", "-0.1"},
	"noise: nan":                        {"line 1", "NaN"},
	"noise: [0,05]":                     {"line 1", "decimal point"},
	"noise: 0,05":                       {"line 1", "without commas"},
	"recipe: best":                      {"line 1", `"best"`, "paper"},
	`recipe: ""`:                        {"line 1", "empty"},
	"epochs: 0":                         {"line 1", `"0"`, "from 1"},
	"members: 2.5":                      {"line 1", `"2.5"`},
	"train_rows: [1,000]":               {"line 1", `"000"`},
	"seeds: 10":                         {"line 1", "0-9", "[10]"},
	"seed: -1":                          {"line 1", `"-1"`},
	"seeds: 9-0":                        {"line 1", "ascending"},
	"seeds: 0-18446744073709551615":     {"line 1", "10000 runs"},
	"seeds: 0-416":                      {"10000 runs"},
	"data: 0d\ninject: poisson":         {"poisson", "2d"},
	"data: 2d\ntrain_rows: 1e7":         {"de/2d/output/0.01", "10000000"},
	"version: 2":                        {"line 1", "upgrade"},
	"seed: 1\n---\nseed: 2":             {"line 3", "second document"},
	strings.Repeat("[", 1<<20):          {"16 KiB"},
	"a: " + strings.Repeat("[", 16_000): {"YAML"},
}

func TestInvalidFilesAreRefused(t *testing.T) {
	for text, substrings := range invalidFiles {
		t.Run(fmt.Sprintf("%.30q", text), func(t *testing.T) {
			_, err := sweep.Parse([]byte(text))
			for _, expected := range substrings {
				assert.ErrorContains(t, err, expected)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(oneDesign + "method: [de, der]\nrecipe:\n  - paper\nmembers: [2, 3]\nepochs: 7\nseeds: [8, 0-3]"))
	for text := range invalidFiles {
		f.Add([]byte(text[:min(len(text), 100)]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := sweep.Parse(text)
		if err != nil {
			assert.NotContains(t, err.Error(), "\n")
			return
		}
		require.NotEmpty(t, s.Cells)
		assert.LessOrEqual(t, len(s.Cells), sweep.MaxRuns)
		distinct := slices.Compact(slices.Sorted(slices.Values(describeCells(s.Cells))))
		assert.Len(t, distinct, len(s.Cells))
		_, err = s.Cells[len(s.Cells)-1].Plan()
		assert.NoError(t, err)
	})
}
