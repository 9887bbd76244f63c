package typeloader

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindByNameNeedsNoNetwork(t *testing.T) {
	loader := New(Config{Directory: "../../..", Env: []string{"GOPROXY=off"}})
	for name, expected := range map[string]string{
		"reflect": "reflect", "rand": "math/rand", "mat": "gonum.org/v1/gonum/mat",
		"autodiff": "github.com/gomlx/gomlx/core/autodiff", "cache": "github.com/janpfeifer/gonb/cache",
	} {
		paths, err := loader.FindByName(t.Context(), name)
		require.NoError(t, err)
		require.NotEmpty(t, paths, name)
		assert.Equal(t, expected, paths[0])
	}
}
