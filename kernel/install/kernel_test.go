package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRegisterCopiesTheExecutable(t *testing.T) {
	dirs := setUpHome(t)
	executable := filepath.Join(t.TempDir(), "deepuq")
	for _, content := range []string{"first version", "second version"} {
		writeExecutable(t, executable, content)
		require.NoError(t, Register(t.Context(), Options{Executable: executable, Backend: "go"}))
		require.NoError(t, os.Remove(executable))

		s, err := readSpec(dirs.spec)
		require.NoError(t, err)
		assert.Equal(t, content, readFile(t, s.Argv[0]))
		assert.Equal(t, content, readFile(t, dirs.deepuq()))
		assert.Equal(t, "go", s.getEnv(backendVariable))
		assert.DirExists(t, filepath.Join(s.getEnv(sourceVariable), runtimePackage))
	}
}

func TestUninstallRemovesOnlyTheKernel(t *testing.T) {
	dirs := setUpHome(t)
	removed := []string{filepath.Join(dirs.spec, specFilename), dirs.gonb()}
	kept := []string{
		filepath.Join(dirs.spec, "..", "gonb", specFilename),
		filepath.Join(dirs.home, "store", "run"),
		filepath.Join(dirs.jupyter, "bin", "jupyter-lab"),
	}
	for _, path := range append(removed, kept...) {
		writeExecutable(t, path, "")
	}
	require.NoError(t, Uninstall())
	require.NoError(t, Uninstall())
	for _, path := range removed {
		assert.NoFileExists(t, path)
	}
	for _, path := range kept {
		assert.FileExists(t, path)
	}
}

func TestKernelRejectsAnUnusableEnvironment(t *testing.T) {
	setUpHome(t)
	assert.ErrorContains(t, Kernel(t.Context(), Options{}), "needs an Executable or a Source")
	assert.ErrorContains(t, Kernel(t.Context(), Options{Source: t.TempDir()}), "not a checkout")

	options := Options{Source: "../.."}
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, Kernel(t.Context(), options), "no go on PATH")

	file := filepath.Join(t.TempDir(), "file")
	writeExecutable(t, file, "")
	t.Setenv("XDG_DATA_HOME", file)
	assert.ErrorContains(t, Kernel(t.Context(), options), "set XDG_DATA_HOME to a writable directory")

	t.Setenv("XDG_DATA_HOME", filepath.Join(t.TempDir(), "a,b"))
	assert.ErrorContains(t, Kernel(t.Context(), options), "no comma")
}
