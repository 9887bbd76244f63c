package cellsyntax

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExtractMagicsSkipsStringsAndComments(t *testing.T) {
	magics, text := extractMagics("%env A  b\ns := `\n%raw\n`\n/*\n!comment */ r := '`' // `\n!a \\\nb\n//gonb:%% -v\n%\n")
	var actual []string
	for _, magic := range magics {
		actual = append(actual, magic.String())
	}
	assert.Equal(t, []string{"%env A  b", "!a  b", "%% -v"}, actual)
	assert.Equal(t, "         \ns := `\n%raw\n`\n/*\n!comment */ r := '`' // `\n    \n \n            \n \n", text)
}

func TestIsCellMagic(t *testing.T) {
	assert.True(t, IsCellMagic("%%writefile a.txt\ntext"))
	assert.False(t, IsCellMagic("%%\nbash := 1"))
}
