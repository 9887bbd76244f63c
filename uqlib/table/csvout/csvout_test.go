package csvout_test

import (
	"encoding/csv"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

func ExampleWriter() {
	w := csvout.NewWriter(os.Stdout)
	w.Text("=SUM(A1:A9)", "-1.5", "a, b")
	w.Float(0.25, 1234567, 1e-7)
	_ = w.EndRow()
	_ = w.Flush()
	// Output: '=SUM(A1:A9),-1.5,"a, b",0.25,1234567,1e-07
}

// formatRow returns a row of one text field and one number, without its line end.
func formatRow(t require.TestingT, text string, value float64, hasDecimalComma bool) string {
	var out strings.Builder
	w := csvout.NewWriter(&out)
	w.DecimalComma = hasDecimalComma
	w.Text(text)
	w.Float(value)
	require.NoError(t, w.Flush())
	return out.String()
}

func TestTextIsQuotedAndEscaped(t *testing.T) {
	for field, expected := range map[string]string{
		"+1e-3": "+1e-3", "-.5": "-.5", "-2 ": "-2 ", "-": "-", "-1+1": "'-1+1", "-1e": "'-1e", "+A1": "'+A1",
		"@cmd": "'@cmd", "\t=1": "\"'\t=1\"", " =1": "' =1", "a;=1": `"a;=1"`, `5"`: `"5"""`, "1,5": `"1,5"`, "#a": `"#a"`,
	} {
		assert.Equal(t, expected+",-0.5", formatRow(t, field, -0.5, false))
	}
	assert.Equal(t, "-1,5;-0,5", formatRow(t, "-1,5", -0.5, true))
}

func TestRowsRoundTripAndHoldNoFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[-=+@ ,;"\n\t1.eé]*`).Draw(t, "text")
		value := rapid.Float64().Draw(t, "value")
		fields, err := csv.NewReader(strings.NewReader(formatRow(t, text, value, false))).Read()
		require.NoError(t, err)
		require.Len(t, fields, 2)
		assert.Equal(t, text, strings.TrimPrefix(fields[0], "'"))
		actual, err := strconv.ParseFloat(fields[1], 64)
		require.NoError(t, err)
		assert.Equal(t, math.Float64bits(value), math.Float64bits(actual))
		trimmed := strings.TrimSpace(fields[0])
		if _, err := strconv.ParseFloat(trimmed, 64); errors.Is(err, strconv.ErrSyntax) && len(trimmed) > 1 {
			assert.NotContains(t, "=+-@", trimmed[:1])
		}
	})
}

func TestUnescapeRemovesOnlyFormulaEscapes(t *testing.T) {
	assert.Equal(t, "-logp", csvout.Unescape("'-logp"))
	assert.Equal(t, "'tis", csvout.Unescape("'tis"))
}

func TestWriteErrorIsSticky(t *testing.T) {
	in, out := io.Pipe()
	require.NoError(t, in.Close())
	w := csvout.NewWriter(out)
	w.Text(strings.Repeat("x", 1<<17))
	assert.ErrorIs(t, w.EndRow(), io.ErrClosedPipe)
	assert.ErrorIs(t, w.Flush(), io.ErrClosedPipe)
}
