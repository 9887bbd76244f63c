package figure

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var markdownEscaper = strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`,
	"$", `\$`, "~", `\~`, "<", "&lt;", ">", "&gt;", "&", "&amp;")

func formatMarkdownCell(cell string) string {
	return formatLabel(cell, htmlScripts, markdownEscaper.Replace)
}

// Markdown returns the table in GitHub Flavored Markdown, padded so that its columns also align as plain text.
func (t Table) Markdown() string {
	const minColumnWidth, maxPaddedWidth = 3, 60
	header, rows := t.formatCells(formatMarkdownCell)
	rows = slices.Insert(rows, 0, header)
	var delimiterRow []string
	for column, isNumeric := range t.NumericColumns() {
		width := minColumnWidth
		for _, row := range rows {
			width = max(width, min(utf8.RuneCountInString(row[column]), maxPaddedWidth))
		}
		for _, row := range rows {
			spaces := strings.Repeat(" ", max(0, width-utf8.RuneCountInString(row[column])))
			if isNumeric {
				row[column] = spaces + row[column]
			} else {
				row[column] += spaces
			}
		}
		delimiter := strings.Repeat("-", width)
		if isNumeric {
			delimiter = delimiter[1:] + ":"
		}
		delimiterRow = append(delimiterRow, delimiter)
	}
	var out strings.Builder
	if title := formatMarkdownCell(t.Title); title != "" {
		out.WriteString("**" + title + "**\n\n")
	}
	for _, row := range slices.Insert(rows, 1, delimiterRow) {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return out.String()
}
