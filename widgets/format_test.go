package widgets

import (
	"html"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/deepuq/deepuq/uqlib/figure"
)

func TestTableHTMLDegradesToAlignedText(t *testing.T) {
	markup := formatTableHTML(figure.Table{Header: []string{"Method", "σ_al"}, Rows: [][]string{{"de", "0.1"}, {"<der>"}}})
	expected := "Method  σ_al  \nde       0.1  \n<der>         \n"
	assert.Equal(t, expected, html.UnescapeString(tagPattern.ReplaceAllString(markup, "")))
}

// The expected tags are among those that nbconvert's sanitizer keeps.
func TestTableHTMLHasOnlyExportableTags(t *testing.T) {
	fragments := rapid.SampledFrom([]string{"<", ">", `"`, "&", "</pre>", "<script>", "<sub>", "σ_al", "10^3", "a"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(fragments).Draw(t, "text"), "")
		markup := formatTableHTML(figure.Table{Title: text, Header: []string{text}, Rows: [][]string{{text, text}}})
		for _, tag := range tagPattern.FindAllString(markup, -1) {
			assert.Regexp(t, `^</?(div|pre|span|em)[ >]`, tag)
		}
	})
}
