package figure

import (
	"fmt"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxQuantityLength is the length in characters above which a cell that starts with a number is prose, and may wrap.
const maxQuantityLength = 40

// HTML returns the table as an element with no script and no external style.
// A number and its error stay on one line, and the numbers of a column align at their decimal points.
func (t Table) HTML() string {
	header, rows := t.formatCells(LabelHTML)
	isNumeric := t.NumericColumns()
	t.alignDecimalPoints(rows, isNumeric)
	formatAlignment := func(column int) string {
		if isNumeric[column] {
			return "text-align:right"
		}
		return "text-align:left"
	}
	var out strings.Builder
	// The classes stop MathJax from parsing dollar signs as mathematics.
	out.WriteString(`<table class="tex2jax_ignore mathjax_ignore" style="font-variant-numeric:tabular-nums">` + "\n")
	if t.Title != "" {
		out.WriteString(`<caption style="caption-side:top">` + LabelHTML(t.Title) + "</caption>\n")
	}
	if len(t.Header) > 0 {
		out.WriteString("<thead>\n<tr>")
		for column, cell := range header {
			fmt.Fprintf(&out, `<th style="%s">%s</th>`, formatAlignment(column), cell)
		}
		out.WriteString("</tr>\n</thead>\n")
	}
	out.WriteString("<tbody>\n")
	for i, row := range rows {
		out.WriteString("<tr>")
		for column, cell := range row {
			style := formatAlignment(column)
			if column < len(t.Rows[i]) && isQuantity(t.Rows[i][column]) {
				style += ";white-space:nowrap"
			}
			fmt.Fprintf(&out, `<td style="%s">%s</td>`, style, cell)
		}
		out.WriteString("</tr>\n")
	}
	return out.String() + "</tbody>\n</table>\n"
}

// LabelHTML returns label as escaped HTML, with its subscripts and superscripts in tags. The spaces around "±" become
// no-break spaces, which work within prose and without styles.
func LabelHTML(label string) string {
	return strings.ReplaceAll(formatLabel(label, htmlScripts, html.EscapeString), " ± ", "\u00a0±\u00a0")
}

// isQuantity reports whether cell is a number, optionally followed by a short error, interval or unit.
func isQuantity(cell string) bool {
	return isNumberOrBlank(cell) && strings.ContainsFunc(cell, unicode.IsDigit) &&
		utf8.RuneCountInString(cell) <= maxQuantityLength
}

// alignDecimalPoints pads the quantities in the numeric columns of formattedRows on the right, so that their integer
// parts end at the same position. The padding is an empty element, so copied text is unaffected.
func (t Table) alignDecimalPoints(formattedRows [][]string, isNumeric []bool) {
	maxSuffixWidths := make([]float64, len(isNumeric))
	for _, row := range t.Rows {
		for column, cell := range row {
			if isNumeric[column] && isQuantity(cell) {
				maxSuffixWidths[column] = max(maxSuffixWidths[column], estimateSuffixWidth(cell))
			}
		}
	}
	for i, row := range t.Rows {
		for column, cell := range row {
			if gap := maxSuffixWidths[column] - estimateSuffixWidth(cell); gap > 0 && isQuantity(cell) {
				formattedRows[i][column] += fmt.Sprintf(`<span style="padding-left:%gch"></span>`, gap)
			}
		}
	}
}

// estimateSuffixWidth returns the width of the text after the first integer in quantity, in widths of a digit.
func estimateSuffixWidth(quantity string) (width float64) {
	const narrowCharacters = " .,-()[]/"
	unsigned := strings.TrimLeft(collapseWhitespace(quantity), "+-−–—")
	for _, r := range strings.TrimLeft(unsigned, "0123456789,") {
		if strings.ContainsRune(narrowCharacters, r) {
			width += 0.5
		} else {
			width++
		}
	}
	return width
}
