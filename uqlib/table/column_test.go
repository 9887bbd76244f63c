package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newFieldsColumn returns a text column of the fields that bars separate.
func newFieldsColumn(fields string) *Column { return NewTextColumn("x", strings.Split(fields, "|")) }

func TestValuesMarksMissingValuesAndFloatsRejectsThem(t *testing.T) {
	for field, expected := range map[string]string{
		"":        "the empty field is a missing value",
		"NaN":     `"NaN" is a missing value`,
		" NA ":    `"NA" is a missing value`,
		"--":      `"--" is a missing value`,
		"#DIV/0!": `"#DIV/0!" is a missing value`,
		"-Inf":    `"-Inf" is not finite`,
	} {
		column := newFieldsColumn("1|" + field)
		values, err := column.Values()
		require.NoError(t, err)
		assert.Equal(t, "[1 NaN]", fmt.Sprint(values))
		assert.True(t, column.IsMissing(1))
		_, err = column.Floats()
		assert.ErrorContains(t, err, expected)
	}
}

func TestValuesNamesTheFirstInvalidField(t *testing.T) {
	for field, expected := range map[string]string{
		"2x":         `row 2 (index 1), column "x": "2x" is not a number`,
		"1e999":      "is not finite",
		"1_0":        "is not a number",
		"1e1_0":      "is not a number",
		"0x10":       "is not a number",
		"FALSE":      "is not a number",
		"12:30":      "is not a number",
		"2024-01-31": "is a date, not a number",
		"1,234":      "comma may separate thousands",
		"1,5":        "has a decimal comma",
		"(2)":        "not a plain number",
		"$5":         "not a plain number",
		"<0.1":       "not a plain number",
	} {
		_, err := newFieldsColumn("1.5|" + field).Values()
		assert.ErrorContains(t, err, expected, field)
	}
}

func TestBooleansAreEqualInEverySpelling(t *testing.T) {
	for _, fields := range strings.Fields("True|False TRUE|false T|F yes|no Y|N 1|0 1.0|False WAHR|FALSCH") {
		values, err := newFieldsColumn(fields).Values()
		require.NoError(t, err)
		assert.Equal(t, []float64{1, 0}, values, fields)
	}
}

func TestLabelsAreNormalized(t *testing.T) {
	for field, expected := range map[string]string{
		" Zoe\u0308 ": "Zoë", "2.0": "2", "0.50": "0.5", "-0": "0", "007": "007", "TRUE": "True", "F": "F", "NA": "NA",
		"None": "None", "ｒｅｄ\u00a0car": "red car", "nan": "", "#N/A": "", "31 Jan 2024": "2024-01-31", "'-x": "-x",
		"1237648720693755918": "1237648720693755918",
	} {
		labels, err := NewTextColumn("x", []string{field}).Labels()
		require.NoError(t, err)
		assert.Equal(t, []string{expected}, labels)
		assert.Equal(t, expected, NormalizeLabel(field))
	}
	labels, err := NewIntegerColumn("id", []int64{1237648720693755918}).Labels()
	require.NoError(t, err)
	assert.Equal(t, []string{"1237648720693755918"}, labels)
}

func TestCategoriesKeepTheirSpellingAndRejectEmptyFields(t *testing.T) {
	categories, err := newFieldsColumn("NA| 2.0|TRUE").Categories()
	require.NoError(t, err)
	assert.Equal(t, []string{"NA", "2.0", "TRUE"}, categories)
	_, err = newFieldsColumn("a|").Categories()
	assert.ErrorContains(t, err, "the empty field is a missing value")
}

func TestReadingAnotherKindIsAnError(t *testing.T) {
	table := readTable(t, "testdata/special/types.fits", nil)
	_, err := getColumn(t, table, "stamp").Values()
	assert.ErrorContains(t, err, `column "stamp" holds images, not numbers`)
	_, err = getColumn(t, table, "u8").Images()
	assert.ErrorContains(t, err, "holds single values, not images")
	_, err = getColumn(t, table, "u8").Times()
	assert.ErrorContains(t, err, `"0" is not a date`)
	_, err = getColumn(t, table, "ragged").Labels()
	assert.ErrorContains(t, err, `column "ragged" holds variable-length arrays`)
}
