//go:build install

package install

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Start itself verifies that the token is accepted and required.
func TestInstallTokenOverridesUserConfiguration(t *testing.T) {
	jupyter, err := EnsureJupyter(t.Context(), t.Output())
	require.NoError(t, err)
	for name, content := range map[string]string{
		"jupyter_server_config.py":   "c.ServerApp.token = ''\nc.ServerApp.base_url = '/other/'",
		"jupyter_lab_config.py":      "c.IdentityProvider.token = 'other'\nc.ServerApp.token = 'other'",
		"jupyter_server_config.json": `{"PasswordIdentityProvider": {"token": ""}}`,
		"jupyter_notebook_config.py": "c.NotebookApp.token = ''",
	} {
		directory := t.TempDir()
		writeExecutable(t, filepath.Join(directory, name), content)
		t.Setenv("JUPYTER_CONFIG_DIR", directory)
		server, err := jupyter.Start(t.Context(), LabOptions{Dir: directory})
		require.NoError(t, err, name)
		assert.ErrorContains(t, verifyToken(t.Context(), server.host, "other"), "rejects", name)
		require.NoError(t, server.Close())
	}
}
