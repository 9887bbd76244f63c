//go:build cgo && !noxla

package backend

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPluginRejectedByDlopenGivesTheReason(t *testing.T) {
	installInvalidPlugins(t, "cpu", "cuda_v1.2.3")
	for _, config := range []string{"xla", "xla:cpu", "xla:cuda"} {
		_, err := Open(config)
		assert.ErrorContains(t, err, "failed to dynamically load", config)
	}
	b, err := openFastest(Open, true)
	require.NoError(t, err)
	assert.Contains(t, b.Label(), "go")
	assert.Contains(t, b.PerformanceWarning(), `"cuda" does not load`)
}
