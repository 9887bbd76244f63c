package completion

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInspect(t *testing.T) {
	analyze := newAnalyzer(t)
	for text, expectedPattern := range map[string]string{
		"widgets.Train(":             `^func widgets.Train\(.*study.Cell\) \(\*study.Run, error\)\n\nTrain `,
		"x := math.Pow(2, ‸)\ny := ": `^func math.Pow\(x float64, y float64\) float64\n\nPow returns`,
		"math.Pow(math.Sqrt(2), 3":   `^func math.Pow`,
		"mine.desc‸ribe()":           `describe\(\) string\n\ndescribe returns the name.$`,
		"mine":                       `(?s)^var mine record\n\ntype record struct.*record is a row.$`,
		"study.Cell{":                `(?s)^type study.Cell struct \{.*\t// Sigma .*\}\n\nCell `,
		"run.Cell.Sigma":             `^field Sigma float64\n\nSigma `,
		"str‸ings.Fields":            `^package strings // import "strings"\n\nPackage strings`,
		"must(":                      `^func must\[T any\].*\n\nmust returns value`,
		"undefinedName":              `^$`,
		"1 + ":                       `^$`,
	} {
		code, cursor := splitCursor(text)
		actual, err := Inspect(analyze, code, cursor)
		require.NoError(t, err, text)
		assert.Regexp(t, expectedPattern, actual, text)
	}
}
