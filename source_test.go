package deepuq

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourceContainsTheWeightsWithoutEmbeddingThemAgain(t *testing.T) {
	directory := t.TempDir()
	require.NoError(t, os.CopyFS(directory, Source))
	assert.FileExists(t, filepath.Join(directory, "go.mod"))
	for _, pattern := range []string{"weights/*.run", "weights/*.go"} {
		expected, err := fs.Glob(os.DirFS("."), pattern)
		require.NoError(t, err)
		actual, err := fs.Glob(os.DirFS(directory), pattern)
		require.NoError(t, err)
		assert.NotEmpty(t, actual)
		assert.Equal(t, expected, actual)
	}
	duplicates, err := fs.Glob(embeddedSource, "weights/*.run")
	require.NoError(t, err)
	assert.Empty(t, duplicates)
}
