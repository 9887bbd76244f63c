package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// runDoctorOnBareMachine runs deepuq doctor for a user with an empty home directory and nothing on PATH.
func runDoctorOnBareMachine(t *testing.T, storeDir string) (report string, err error) {
	t.Helper()
	for name, value := range map[string]string{
		"HOME": t.TempDir(), "PATH": t.TempDir(), "XDG_DATA_HOME": "", "JUPYTER_DATA_DIR": "", "DEEPUQ_STORE": storeDir,
	} {
		t.Setenv(name, value)
	}
	var out strings.Builder
	err = run(&console{t.Context(), &out, t.Output()}, []string{"doctor"})
	return out.String(), err
}

func TestDoctorGivesRemediesForMissingParts(t *testing.T) {
	report, err := runDoctorOnBareMachine(t, t.TempDir())
	require.NoError(t, err)
	for _, expected := range []string{"Backend", "ok    Store", "go.dev/dl", "deepuq lab installs it", "XLA on GPU"} {
		assert.Contains(t, report, expected)
	}
}

func TestDoctorReportsAPluginThatDoesNotLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pjrt_c_api_cpu_plugin.so")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	t.Setenv(xlaplugin.PathVariable, filepath.Dir(path))
	report, err := runDoctorOnBareMachine(t, t.TempDir())
	require.NoError(t, err)
	assert.Contains(t, report, "note  XLA on CPU")
}

func TestDoctorFailsOnAnUnwritableStore(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	report, err := runDoctorOnBareMachine(t, file)
	require.Error(t, err)
	assert.Contains(t, report, "FAIL  Store")
	assert.Contains(t, report, file)
}
