package typeloader

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRefreshNoticesAnEditedPackage(t *testing.T) {
	config := Config{Directory: t.TempDir(), Env: []string{"GOWORK=off", "GOPROXY=off"}}
	require.NoError(t, os.WriteFile(filepath.Join(config.Directory, "go.mod"), []byte("module example\n"), 0o600))
	path := filepath.Join(config.Directory, "example.go")
	var loader *Loader
	for index, name := range []string{"First", "Second"} {
		require.NoError(t, os.WriteFile(path, []byte("package example\nconst "+name+" = 1\n"), 0o600))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(int64(index+1), 0)))
		loader = loader.Refresh(config)
		pkg, err := loader.Import(t.Context(), "example")
		require.NoError(t, err)
		assert.Equal(t, []string{name}, pkg.Scope().Names())
		assert.Same(t, loader, loader.Refresh(config))
	}

	var importErr *ImportError
	_, err := loader.Import(t.Context(), "example.invalid/missing")
	require.ErrorAs(t, err, &importErr)
	assert.True(t, importErr.IsMissing)
	_, err = loader.Import(t.Context(), "notinstd")
	require.ErrorAs(t, err, &importErr)
	assert.False(t, importErr.IsMissing)
}
