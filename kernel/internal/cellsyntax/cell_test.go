package cellsyntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestParseSeparatesDeclarationsFromStatements(t *testing.T) {
	declarations := []string{
		"type pair[T any] struct{ a, b T }", "func (p *pair[T]) swap() {}", `import "os"`, "func f() {}", "const c = 1",
	}
	statements := []string{
		"for i := 0; i < 2; i++ {\n}",
		"func() {}()",
		"func(x int) pair[int] { return pair[int]{} }(1)",
		"x := 1",
		"x, f(1, 2)",
	}
	code := "package main\n"
	for index := range declarations {
		code += declarations[index] + "\n" + statements[index] + "\n"
	}
	cell, err := Parse("In[1]", code)
	require.NoError(t, err)
	var actual []string
	for _, node := range cell.Nodes() {
		span := cell.SpanOf(node)
		actual = append(actual, code[span.Start:span.End])
	}
	assert.Equal(t, append(declarations, statements...), actual)
}

func TestOnlyVariablesBeforeTheMarkerArePackageLevel(t *testing.T) {
	cell, err := Parse("In[1]", "var (\n\ta = 1\n\tb, _ = 2, 3\n)\n%%\nvar c int\nd, e := 4, 5")
	require.NoError(t, err)
	actual := map[string]bool{}
	for _, statement := range cell.Statements {
		for _, name := range statement.ListDeclaredNames() {
			actual[name.Name] = statement.IsPackageLevel
		}
	}
	assert.Equal(t, map[string]bool{"a": true, "b": true, "c": false, "d": false, "e": false}, actual)
}

func TestParseReportsTheFirstSyntaxError(t *testing.T) {
	for code, expected := range map[string]string{
		"%ls\nx := 1\n\ty := ]\nfunc f( {": "syntax error: expected operand, found ']'\n" +
			"  In[1], line 3:\n    \ty := ]\n    \t     ^",
		"f(1,\n\n":              UnexpectedEndMessage + "\n  In[1], line 1:\n    f(1,\n        ^",
		"x := 1\n}\nfunc g() {": "syntax error: unexpected }\n  In[1], line 2:\n    }\n    ^",
	} {
		_, err := Parse("In[1]", code)
		var diagnostics Diagnostics
		require.ErrorAs(t, err, &diagnostics)
		assert.Equal(t, expected, diagnostics[0].String())
	}
}

func TestParseAcceptsAnyText(t *testing.T) {
	fragments := strings.Split(
		"func|(|)|{|}|[|]|x|x|,|:=|var|type|import|const|package|"+
			";|\n| |`|\"|'|\\|%|!|%%|//|/*|*/|.|σ|\r|//gonb:",
		"|",
	)
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOf(rapid.SampledFrom(fragments)).Draw(t, "fragments"), "")
		cell, err := Parse("In[1]", code)
		require.Len(t, cell.Text, len(code))
		if err != nil {
			var diagnostics Diagnostics
			require.ErrorAs(t, err, &diagnostics)
			require.Contains(t, diagnostics[0].String(), "In[1], line ")
		}
	})
}
