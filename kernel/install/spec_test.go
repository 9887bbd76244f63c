package install

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/xlaplugin"
)

func TestSpecEnvironmentSurvivesTemplateExpansion(t *testing.T) {
	dirs := setUpHome(t)
	t.Setenv("PATH", "/minimal")
	t.Setenv(xlaplugin.PathVariable, "/plugins")
	tools := toolchain{GOROOT: "/goroot", CC: "/compilers/cc"}
	require.NoError(t, newSpec(dirs, tools, specOptions{source: "/src/${PATH}"}).write(dirs.spec))
	s, err := readSpec(dirs.spec)
	require.NoError(t, err)
	assert.Equal(t, dirs.bin()+":/goroot/bin:/minimal:/compilers", s.getEnv("PATH"))
	assert.Equal(t, "/src/${PATH}", s.getEnv(sourceVariable))
	assert.Equal(t, "/plugins", s.getEnv(xlaplugin.PathVariable))
}

func TestSpecLinksXLAOnlyWithACompiler(t *testing.T) {
	for _, test := range []struct {
		compiler           string
		linksXLA, expected bool
	}{{"/cc", true, true}, {"/cc", false, false}, {"", true, false}} {
		s := newSpec(layout{}, toolchain{CC: test.compiler}, specOptions{linksXLA: test.linksXLA})
		assert.Equal(t, test.expected, !strings.Contains(s.getEnv("GOFLAGS"), "noxla"), "%+v", test)
		assert.Equal(t, test.compiler != "", s.getEnv(xlaFlagsVariable) != "", "%+v", test)
	}
}
