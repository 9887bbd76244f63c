package xlaplugin

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindMatchesOnlyCompletePluginsOfTheName(t *testing.T) {
	for name, expectedFound := range map[string]bool{
		"pjrt_c_api_cpu_plugin.so": true, "pjrt_c_api_cpu_v0.98.0_plugin.dylib": true, "pjrt-plugin-cpu.so": true,
		"pjrt_c_api_cpu_v1_plugin.so.lock": false, "pjrt_c_api_cuda_plugin.so": false,
	} {
		directory := t.TempDir()
		t.Setenv(PathVariable, filepath.Join(directory, "missing")+":"+directory)
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), nil, 0o600))
		path, err := Find("cpu")
		if expectedFound {
			assert.Equal(t, filepath.Join(directory, name), path)
		} else {
			assert.ErrorContains(t, err, directory)
		}
	}
}
