package cellimports

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListStartsWithTheLibrarysImportablePackages(t *testing.T) {
	actual, err := List(fstest.MapFS{
		"widgets/show.go":            {},
		"uqlib/data/a.go":            {},
		"uqlib/data/b.go":            {},
		"uqlib/data/testdata/gen.go": {},
		"uqlib/internal/hidden/x.go": {},
		"uqlib/method/deepens/de.go": {},
		"uqlib/onlytests/x_test.go":  {},
		"cmd/deepuq/main.go":         {},
	})
	require.NoError(t, err)
	library := []string{Module + "/widgets", Module + "/uqlib/data", Module + "/uqlib/method/deepens"}
	assert.Equal(t, append(library, externalPaths...), actual)
}

func TestListRejectsAModuleWithoutTheLibrary(t *testing.T) {
	_, err := List(fstest.MapFS{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestNameSkipsAMajorVersion(t *testing.T) {
	assert.Equal(t, "rand", Name("math/rand/v2"))
	assert.Equal(t, "vg", Name("gonum.org/v1/plot/vg"))
}
