package install

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInstallPlugin(t *testing.T) {
	downloads, official := 0, downloadPlugin
	downloadPlugin = func() error { downloads++; return errors.New("no route") }
	t.Cleanup(func() { downloadPlugin = official })

	var log strings.Builder
	t.Setenv("GOMLX_NO_AUTO_INSTALL", "1")
	require.NoError(t, installPlugin(t.Context(), &log))
	assert.Zero(t, downloads)

	require.NoError(t, os.Unsetenv("GOMLX_NO_AUTO_INSTALL"))
	require.NoError(t, installPlugin(t.Context(), &log))
	assert.Contains(t, log.String(), "without the XLA plugin (no route)")
}
