package figure

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// script is the vertical position of text.
type script int

const (
	baseline script = iota
	subscript
	superscript
)

// A span is a part of a label in one script.
type span struct {
	text   string
	script script
}

// The characters that are set as superscripts, and the characters that are drawn for them.
var (
	superscriptCharacters = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
	baselineCharacters    = []rune("0123456789−")
)

// parseLabel splits label at its superscript digits and at its subscripts, which are the ASCII letters and digits
// after a Greek letter and an underscore.
func parseLabel(label string) (spans []span) {
	var text []rune
	current := baseline
	endSpan := func() {
		if len(text) > 0 {
			spans = append(spans, span{string(text), current})
			text = nil
		}
	}
	setScript := func(next script) {
		if next != current {
			endSpan()
			current = next
		}
	}
	characters := []rune(collapseWhitespace(label))
	for i, r := range characters {
		followsGreek := i > 0 && unicode.Is(unicode.Greek, characters[i-1])
		if r == '_' && followsGreek && i+1 < len(characters) && isASCIIAlphanumeric(characters[i+1]) {
			setScript(subscript)
			continue
		}
		if k := slices.Index(superscriptCharacters, r); k >= 0 {
			setScript(superscript)
			r = baselineCharacters[k]
		} else if current != subscript || !isASCIIAlphanumeric(r) {
			setScript(baseline)
		}
		text = append(text, r)
	}
	endSpan()
	return spans
}

func isASCIIAlphanumeric(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// formatSuperscript returns n in superscript characters.
func formatSuperscript(n int) string {
	return strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return superscriptCharacters[r-'0']
	}, strconv.Itoa(n))
}

// collapseWhitespace replaces each run of spaces, control characters and characters invalid in XML with one space.
func collapseWhitespace(text string) string {
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), isSeparator), " ")
}

// scriptMarkup holds the opening and closing delimiters of each script in one markup language.
type scriptMarkup map[script]struct{ open, close string }

var (
	htmlScripts  = scriptMarkup{subscript: {"<sub>", "</sub>"}, superscript: {"<sup>", "</sup>"}}
	latexScripts = scriptMarkup{subscript: {`\textsubscript{`, "}"}, superscript: {`\textsuperscript{`, "}"}}
)

// formatLabel escapes the text of label, and encloses its subscripts and superscripts in the delimiters of markup.
func formatLabel(label string, markup scriptMarkup, escape func(string) string) string {
	var out strings.Builder
	for _, s := range parseLabel(label) {
		out.WriteString(markup[s.script].open + escape(s.text) + markup[s.script].close)
	}
	return out.String()
}
