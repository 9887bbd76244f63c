package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generateFiles()
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for name, expected := range files {
		actual, err := os.ReadFile(filepath.Join("..", name))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(expected, actual), "%s is stale: run go generate ./uqlib/internal/simdbackend", name)
	}
}
