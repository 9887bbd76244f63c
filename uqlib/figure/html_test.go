package figure

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type htmlCell struct {
	Style   string `xml:"style,attr"`
	Text    string `xml:",chardata"`
	Padding struct {
		Style string `xml:"style,attr"`
	} `xml:"span"`
}

func parseHTMLCells(t require.TestingT, table Table) []htmlCell {
	var parsed struct {
		Cells []htmlCell `xml:"tbody>tr>td"`
	}
	require.NoError(t, xml.Unmarshal([]byte(table.HTML()), &parsed))
	return parsed.Cells
}

func TestHTMLEscapesCells(t *testing.T) {
	for _, expected := range []string{`>my_column<`, `>σ<sub>y</sub><`, `a|b &lt;i&gt; *c* $5`, `β-NLL &amp; σ`} {
		assert.Contains(t, tableWithMarkup.HTML(), expected)
	}
}

func TestHTMLKeepsCellCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { assert.Len(t, parseHTMLCells(t, drawTableWithArbitraryCells(t)), 2) })
}

func TestHTMLWrapsProseButNotQuantities(t *testing.T) {
	cells := parseHTMLCells(t, Table{Rows: [][]string{
		{"0.0113 ± 0.0013", "mean 1 ± 2"},
		{"0.05 to 0.07", "7 of 12"},
		{"1e-05", "3 rows were excluded because their labels are missing"},
	}})
	var styles []string
	for _, cell := range cells {
		styles = append(styles, cell.Style)
	}
	assert.Equal(t, []string{
		"text-align:right;white-space:nowrap", "text-align:left",
		"text-align:right;white-space:nowrap", "text-align:left;white-space:nowrap",
		"text-align:right;white-space:nowrap", "text-align:left",
	}, styles)
	assert.Equal(t, "mean 1\u00a0±\u00a02", cells[1].Text)
}

func TestHTMLAlignsDecimalPoints(t *testing.T) {
	var paddings []string
	for _, cell := range parseHTMLCells(t, Table{Rows: [][]string{{"0.0098"}, {"-12.5"}, {"1,000"}, {"–"}}}) {
		paddings = append(paddings, cell.Padding.Style)
	}
	assert.Equal(t, []string{"", "padding-left:3ch", "padding-left:4.5ch", ""}, paddings)
}
