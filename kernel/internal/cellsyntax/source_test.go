package cellsyntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRenderPreservesPositionsAcrossEdits(t *testing.T) {
	source := newSource("In[4]", "skipped\na + b*\n\tc")
	code := source.Render(Span{8, len(source.Text)}, []Edit{
		{Span{8, 9}, "renamed"}, {Span{0, 7}, "outside"}, NewInsertion(12, "-"),
	})
	fileSet := token.NewFileSet()
	expression, err := parser.ParseExprFrom(fileSet, "", code, 0)
	require.NoError(t, err)
	actual := map[string]string{}
	for node := range ast.Preorder(expression) {
		if name, ok := node.(*ast.Ident); ok {
			actual[name.Name] = fileSet.Position(name.Pos()).String()
		}
	}
	assert.Equal(t, map[string]string{"renamed": "/In[4]:2:1", "b": "/In[4]:2:5", "c": "/In[4]:3:2"}, actual)
}
