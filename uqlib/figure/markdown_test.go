package figure

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestMarkdownEscapesCells(t *testing.T) {
	for _, expected := range []string{
		`**β-NLL &amp; σ<sub>al</sub><sup>2</sup>**`, `my\_column`, `a\|b &lt;i&gt; \*c\* \$5`, `-: |`,
	} {
		assert.Contains(t, tableWithMarkup.Markdown(), expected)
	}
}

func TestMarkdownKeepsCellCount(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		withoutEscapes := strings.NewReplacer(`\\`, "", `\|`, "").Replace(drawTableWithArbitraryCells(t).Markdown())
		assert.Equal(t, 9, strings.Count(withoutEscapes, "|"))
		assert.Equal(t, 3, strings.Count(withoutEscapes, "\n"))
	})
}
