package weights_test

import (
	"io/fs"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/weights"
)

func TestOpenReturnsEveryRunWithinTheSizeLimit(t *testing.T) {
	const maxTotalBytes = 20_000_000
	files, err := weights.Open()
	require.NoError(t, err)
	names, err := fs.Glob(os.DirFS("."), "*.run")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	var totalBytes int64
	for _, name := range names {
		info, err := fs.Stat(files, name)
		require.NoError(t, err)
		totalBytes += info.Size()
	}
	assert.Less(t, totalBytes, int64(maxTotalBytes))
}

func TestExternalWeightsAreReadFromTheSourceDirectory(t *testing.T) {
	runTaggedTest := func(source string) (string, error) {
		command := exec.CommandContext(t.Context(), "go", "test", "-tags=externalweights", "-count=1", "-run=^TestOpen")
		command.Env = append(os.Environ(), "DEEPUQ_SOURCE="+source)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := runTaggedTest("..")
	require.NoError(t, err, output)
	output, err = runTaggedTest(t.TempDir())
	require.Error(t, err)
	assert.Contains(t, output, "has no weights directory")
}
