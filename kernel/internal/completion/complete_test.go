package completion

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestComplete(t *testing.T) {
	analyze := newAnalyzer(t)
	listMatches := func(text string) (names []string) {
		code, cursor := splitCursor(text)
		matches, _, err := Complete(analyze, code, cursor)
		require.NoError(t, err, text)
		for _, match := range matches {
			names = append(names, match.Text)
		}
		return names
	}
	for text, expected := range map[string]string{
		"mine.":                              "Depth base describe name",
		"%%\nfmt.Println(mine.‸)\nx := 1":    "Depth base describe name",
		"mine.na‸me":                         "name",
		"run.SigmaAleat":                     "SigmaAleatoric",
		"run.Cell.sigm":                      "Sigma",
		"study.Cel":                          "Cell",
		"study.Cell{Seed: 1, Sig":            "Sigma",
		"x := study.Cell{\n\tSig‸\n}":        "Sigma",
		"_ = record{":                        "base name",
		"for _, r := range []record{} { r.d": "describe",
		"if x := time.Now(); x.Aft":          "After",
		"for i := 0; i < mine.De":            "Depth",
		"switch {\ncase mine.De":             "Depth",
		"func f(local int) int { return loc": "local",
		"must(os.Open(``)).Clo":              "Close",
		"sync.WaitG":                         "WaitGroup",
		"min":                                "min mine",
		"widg":                               "widgets",
		"fallt":                              "fallthrough",
		`fmt.Println("mine.‸")`:              "",
		"// mine.":                           "",
		"undefinedName.":                     "",
		"!ls mine.":                          "",
	} {
		assert.Equal(t, expected, strings.Join(listMatches(text), " "), text)
	}

	assert.Contains(t, listMatches("table."), "Read")
	names := listMatches("widgets.")
	assert.Subset(t, names, []string{"Interact", "Show", "Train"})
	assert.Equal(t, slices.Compact(slices.Clone(names)), names)
	for _, name := range append(names, listMatches("")...) {
		assert.NotRegexp(t, `^(_|Test|Example)`, name)
	}
}
