package backend

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// installInvalidPlugins makes the only plugins empty files, which dlopen rejects.
func installInvalidPlugins(t *testing.T, names ...string) {
	directory := t.TempDir()
	t.Setenv(xlaplugin.PathVariable, directory)
	for _, name := range names {
		require.NoError(t, os.WriteFile(filepath.Join(directory, "pjrt_c_api_"+name+"_plugin.so"), nil, 0o600))
	}
}

func TestOpenRejectsInvalidConfigurations(t *testing.T) {
	for config, cause := range map[string]string{"tpu": `"tpu"`, "go:fast": `"fast"`, "xla:missing": "plugin"} {
		_, err := Open(config)
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, "GOMLX_BACKEND")
	}
}

func TestLabelOpensTheSameBackend(t *testing.T) {
	for _, name := range Names() {
		if b, err := Open(name); err == nil {
			reopened, err := Open(b.Label())
			require.NoError(t, err)
			assert.Equal(t, b.Label(), reopened.Label())
			assert.Equal(t, b.Tuning, reopened.Tuning)
		}
	}
}

func TestDefaultIsTheFastestThatLoads(t *testing.T) {
	installInvalidPlugins(t, "cpu", "cuda")
	for _, c := range []struct {
		loadable                       []string
		hasGPU                         bool
		expectedLabel, expectedWarning string
	}{
		{[]string{"xla:cuda", "go", "xla:cpu"}, true, "xla:cuda", ""},
		{[]string{"xla:cuda", "go", "xla:cpu"}, false, "go", ""},
		{[]string{"go", "xla:cpu"}, true, "go", "xla:cuda failed"},
		{[]string{"xla:cpu"}, false, "xla:cpu", ""},
		{nil, true, "go:plain", "xla:cuda failed; xla:cpu failed"},
	} {
		b, err := openFastest(func(config string) (*Backend, error) {
			switch {
			case slices.Contains(c.loadable, config):
				return &Backend{label: config}, nil
			case config == "go":
				return &Backend{label: plainLabel}, nil
			}
			return nil, errors.New(config + " failed")
		}, c.hasGPU)
		require.NoError(t, err)
		assert.Equal(t, c.expectedLabel, b.Label())
		assert.Equal(t, c.expectedWarning, b.PerformanceWarning())
	}
}
