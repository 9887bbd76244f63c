package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShippedCataloguesAreCurrent(t *testing.T) {
	for _, c := range catalogues {
		shipped, err := os.ReadFile(filepath.Join("..", "..", "data", c.fileName))
		require.NoError(t, err)
		isCurrent := bytes.Equal(c.generateCSV(), shipped)
		assert.True(t, isCurrent, "%s is outdated: run go generate ./notebooks", c.fileName)
	}
}
