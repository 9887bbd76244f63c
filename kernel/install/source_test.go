package install

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq"
)

func TestEmbeddedSourceHasWhatCellsImport(t *testing.T) {
	for _, name := range []string{
		"go.sum", runtimePackage + "/prompt", "kernel/internal/cellreport", "internal/valuecodec", "uqlib/data", "widgets",
	} {
		_, err := fs.Stat(deepuq.Source, name)
		assert.NoError(t, err)
	}
}

func TestUnpackFilesRewritesOnlyAnOutdatedCopy(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "source")
	files := fstest.MapFS{"a/old.go": {Data: []byte("old")}, "b.go": {Data: []byte("b")}}
	require.NoError(t, unpackFiles(files, directory))

	marker := filepath.Join(directory, "empty")
	require.NoError(t, os.Mkdir(marker, 0o755))
	require.NoError(t, unpackFiles(files, directory))
	assert.DirExists(t, marker)

	writeExecutable(t, filepath.Join(directory, "b.go"), "corrupt")
	require.NoError(t, unpackFiles(files, directory))
	assert.Equal(t, "b", readFile(t, filepath.Join(directory, "b.go")))

	delete(files, "a/old.go")
	require.NoError(t, unpackFiles(files, directory))
	assert.NoFileExists(t, filepath.Join(directory, "a/old.go"))
}
