//go:build e2e

package server

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

// TestJupyterConformance needs a python3 on PATH that has the package jupyter_kernel_test.
func TestJupyterConformance(t *testing.T) {
	executable, err := os.Executable()
	require.NoError(t, err)
	dataDirectory := t.TempDir()
	specDirectory := filepath.Join(dataDirectory, "kernels", "deepuq")
	require.NoError(t, os.MkdirAll(specDirectory, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(specDirectory, "kernel.json"), jupyter.EncodeJSON(jupyter.Object{
		"argv": []string{executable, "{connection_file}"}, "display_name": "Go", "language": "go",
	}), 0o600))

	command := exec.CommandContext(t.Context(), "python3", "-B", "testdata/conformance/conformance.py", "-v")
	command.Env = append(newKernelEnvironment(t, makeShortDirectory(t)), "JUPYTER_DATA_DIR="+dataDirectory)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, name := range []string{"execute_result", "error", "display_data", "completion", "inspect", "is_complete"} {
		assert.Regexp(t, `test_`+name+` .* ok\n`, string(output), "the suite must not skip this case")
	}
}
