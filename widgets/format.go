package widgets

import (
	"fmt"
	"html"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/deepuq/deepuq/internal/valueformat"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
)

// noMathClasses are the CSS classes that keep MathJax from reading dollar signs as mathematics.
const noMathClasses = "tex2jax_ignore mathjax_ignore"

// maxUnwrappedLength is the width, in characters, of the widest text column that does not wrap.
const maxUnwrappedLength = 24

// fieldDigits is the number of significant digits of a float in a generated table.
const fieldDigits = 5

// labelReplacer turns subscripts and superscripts into spans, which sanitizers keep.
// Where styles are removed, the hidden marker reappears. MathJax ignores a dollar sign in a span of its own.
var labelReplacer = strings.NewReplacer(
	"<sub>", `<span style="display:none">_</span><span style="vertical-align:sub;font-size:smaller">`,
	"<sup>", `<span style="display:none">^</span><span style="vertical-align:super;font-size:smaller">`,
	"</sub>", "</span>",
	"</sup>", "</span>",
	"$", "<span>$</span>",
)

var tagPattern = regexp.MustCompile(`<[^>]*>`)

// formatLabelHTML escapes label, and typesets its subscripts as figures do.
func formatLabelHTML(label string) string { return labelReplacer.Replace(figure.LabelHTML(label)) }

// formatTableHTML returns a table made of spans, because a sanitized export prints the tbody tag of any table element.
// Where styles are removed, what remains is aligned, preformatted text.
func formatTableHTML(table figure.Table) string {
	isNumeric := table.NumericColumns()
	rows := table.Rows
	hasHeader := len(table.Header) > 0
	if hasHeader {
		rows = append([][]string{table.Header}, rows...)
	}
	fields := make([][]string, len(rows))
	widths := make([]int, len(isNumeric))
	for i, row := range rows {
		fields[i] = make([]string, len(isNumeric))
		for column, field := range row {
			fields[i][column] = formatLabelHTML(field)
			widths[column] = max(widths[column], countVisibleRunes(fields[i][column]))
		}
	}

	var out strings.Builder
	fmt.Fprintf(&out, `<div class="deepuq-table %s" style="overflow-x:auto">`, noMathClasses)
	if table.Title != "" {
		fmt.Fprintf(&out, `<div style="padding:4px 8px"><em>%s</em></div>`, formatLabelHTML(table.Title))
	}
	out.WriteString(`<pre style="display:table;margin:0 0 8px;padding:0;font-family:sans-serif;font-size:13px;` +
		`white-space:normal;word-break:normal;border-collapse:collapse">`)
	for i, row := range fields {
		style := "display:table-row"
		if hasHeader && i == 0 {
			style += ";font-weight:bold;border-bottom:1px solid gray"
		} else if i%2 == 0 {
			style += ";background-color:rgba(128,128,128,0.1)"
		}
		fmt.Fprintf(&out, `<span style="%s">`, style)
		for column, field := range row {
			// Browsers collapse the padding unless the styles are removed.
			padding := strings.Repeat(" ", widths[column]-countVisibleRunes(field))
			alignment := "left"
			if isNumeric[column] {
				alignment = "right"
				field = padding + field
			} else {
				field += padding
			}
			// Only headers and long text may wrap.
			whiteSpace := "nowrap"
			if hasHeader && i == 0 || !isNumeric[column] && widths[column] > maxUnwrappedLength {
				whiteSpace = "normal"
			}
			fmt.Fprintf(&out, `<span style="display:table-cell;padding:3px 8px;text-align:%s;white-space:%s">%s  </span>`,
				alignment, whiteSpace, field)
		}
		out.WriteString("</span>\n")
	}
	return out.String() + "</pre></div>"
}

func countVisibleRunes(markup string) int {
	return utf8.RuneCountInString(html.UnescapeString(tagPattern.ReplaceAllString(markup, "")))
}

// namedValue is implemented by data sources and noises.
type namedValue interface{ Name() string }

// formatValue returns short text for value. Methods, data sources and noises are given by their names.
func formatValue(value any) string {
	if isNilPointer(value) {
		return "nil"
	}
	switch value := value.(type) {
	case fmt.Stringer:
	case method.Method:
		return value.Describe().Name
	case namedValue:
		return value.Name()
	case []method.Method, []synth.Source, []synth.Noise:
		var names []string
		for _, element := range reflect.ValueOf(value).Seq2() {
			names = append(names, formatValue(element.Interface()))
		}
		return "[" + strings.Join(names, ", ") + "]"
	}
	return valueformat.Format(value)
}

// formatField returns the text of a field in a generated table.
func formatField(value reflect.Value) string {
	if value.Kind() == reflect.Pointer && value.Elem().CanFloat() {
		value = value.Elem()
	}
	if _, isStringer := value.Interface().(fmt.Stringer); value.CanFloat() && !isStringer {
		return strconv.FormatFloat(value.Float(), 'g', fieldDigits, value.Type().Bits())
	}
	return truncateText(formatValue(value.Interface()), maxLabelLength)
}

// shortenField truncates long text, and rounds a decimal fraction that has more than maxDigits characters.
func shortenField(field string) string {
	const maxDigits = 8
	if number, err := strconv.ParseFloat(field, 64); err == nil && strings.Contains(field, ".") && len(field) > maxDigits {
		return strconv.FormatFloat(number, 'g', maxDigits, 64)
	}
	return truncateText(field, maxLabelLength)
}

func isNilPointer(value any) bool {
	v := reflect.ValueOf(value)
	return v.Kind() == reflect.Pointer && v.IsNil()
}

// formatCount returns a phrase such as "1 run" or "2 runs".
func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// truncateText returns text if it has at most maxRunes runes, and otherwise that many and an ellipsis.
func truncateText(text string, maxRunes int) string {
	if utf8.RuneCountInString(text) <= maxRunes {
		return text
	}
	return fmt.Sprintf("%.*s…", maxRunes, text)
}
