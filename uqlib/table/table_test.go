package table

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testdata/README.md describes the fixtures.

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

func writeTemporaryFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

func readTable(t testing.TB, path string, options *Options) *Table {
	t.Helper()
	table, err := Read(path, options)
	require.NoError(t, err)
	return table
}

func getColumn(t testing.TB, table *Table, name string) *Column {
	t.Helper()
	column, err := table.Column(name)
	require.NoError(t, err)
	return column
}

// summarizeColumn formats a column's values as its kind reads them.
func summarizeColumn(c *Column) (string, error) {
	switch c.Kind() {
	case KindNumber:
		values, err := c.Values()
		return fmt.Sprint(values), err
	case KindBoolean:
		values, err := c.Values()
		return fmt.Sprint("boolean", values), err
	case KindTime:
		seconds, err := c.Times()
		dates := make([]string, len(seconds))
		for i, value := range seconds {
			if dates[i] = "NaT"; !math.IsNaN(value) {
				dates[i] = formatTime(time.UnixMilli(int64(math.Round(1000 * value))))
			}
		}
		return fmt.Sprint("time", dates), err
	case KindImage:
		pixels, err := c.Images()
		return fmt.Sprint(c.Shape, pixels), err
	case KindUnreadable:
		return "unreadable", nil
	}
	labels, err := c.Labels()
	return fmt.Sprintf("%q", labels), err
}

// summarizeFile formats every column's name and values, or returns the first error.
func summarizeFile(path string, options *Options) (string, error) {
	table, err := Read(path, options)
	if err != nil {
		return "", err
	}
	var parts []string
	for _, column := range table.Columns {
		summary, err := summarizeColumn(column)
		if err != nil {
			return "", err
		}
		parts = append(parts, column.Name+"="+summary)
	}
	return strings.Join(parts, " "), nil
}

func assertFileSummary(t *testing.T, expected, path string, options *Options) {
	t.Helper()
	actual, err := summarizeFile(path, options)
	if assert.NoError(t, err, expected) {
		assert.Equal(t, expected, actual, path)
	}
}

// assertSummaries checks the summary of each file content.
func assertSummaries(t *testing.T, expectedByContent map[string]string) {
	t.Helper()
	for content, expected := range expectedByContent {
		actual, err := summarizeFile(writeTemporaryFile(t, content), nil)
		if assert.NoError(t, err, "%.200q", content) {
			assert.Equal(t, expected, actual, "%.200q", content)
		}
	}
}

// assertErrors checks that each file content gives a one-line error that contains the expected text.
func assertErrors(t *testing.T, expectedByContent map[string]string) {
	t.Helper()
	for content, expected := range expectedByContent {
		summary, err := summarizeFile(writeTemporaryFile(t, content), nil)
		if assert.ErrorContains(t, err, expected, "%.200q gave %.200s", content, summary) {
			assert.NotContains(t, err.Error(), "\n")
		}
	}
}

func TestFromFloats(t *testing.T) {
	values := []float64{0.1, math.NaN()}
	table, err := FromFloats([]string{" x "}, values)
	require.NoError(t, err)
	values[0] = 7
	assert.Equal(t, []string{"0.1"}, table.Row(0))
	_, err = getColumn(t, table, "x").Floats()
	assert.ErrorContains(t, err, `the table, row 2 (index 1), column "x": "NaN" is a missing value`)

	_, err = FromFloats([]string{"a", "b"}, []float64{1}, []float64{1, 2})
	assert.ErrorContains(t, err, `column "b" has 2 rows and the first has 1`)
	_, err = FromFloats(nil)
	assert.ErrorContains(t, err, "no columns")
}

func TestWithColumnsRenamesConflictingInputs(t *testing.T) {
	table, err := FromFloats([]string{"mean", "input_mean"}, []float64{1}, []float64{2})
	require.NoError(t, err)
	extended, renamed := table.WithColumns(NewIntegerColumn("mean", []int64{3}))
	assert.Equal(t, []string{"input_input_mean", "input_mean", "mean"}, extended.Names())
	assert.Equal(t, []string{"1", "2", "3"}, extended.Row(0))
	assert.Equal(t, []string{"input_input_mean"}, renamed)
	assert.Equal(t, []string{"mean", "input_mean"}, table.Names())
}

func TestRowDescribesImages(t *testing.T) {
	assert.Equal(t, []string{"2", "image 1×2×3"}, readTable(t, "testdata/special/stack-unsigned.fits", nil).Row(1))
}
