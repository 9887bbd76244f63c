package install

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Mock programs. Each JupyterLab prints its origin as its version.
const (
	fakeLab    = "#!/bin/sh\necho path"
	fakeBroken = "#!/bin/sh\necho no network >&2; exit 1"
	fakeConda  = `#!/bin/sh
name=${0##*/} PATH=/usr/bin:/bin
mkdir -p "$4/bin" "$4/share/jupyter/` + widgetsExtension + `"
printf '#!/bin/sh\necho %s' $name >"$4/bin/jupyter-lab" && chmod +x "$4/bin/jupyter-lab"`
	fakePython = `#!/bin/sh
PATH=/usr/bin:/bin
mkdir -p "$3/bin" && cd "$3/bin" && printf '#!/bin/sh\necho pip' >lab
printf '#!/bin/sh\n/bin/mv "${0%%/*}/lab" "${0%%/*}/jupyter-lab"' >pip && chmod +x lab pip`
)

// setPrograms makes these scripts all that is on PATH.
func setPrograms(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		writeExecutable(t, filepath.Join(dir, name), script)
	}
	t.Setenv("PATH", dir)
}

func TestEnsureJupyter(t *testing.T) {
	for _, test := range []struct {
		name, expected string
		programs       map[string]string
	}{
		{"no widgets", "conda", map[string]string{"jupyter-lab": fakeLab, "conda": fakeConda}},
		{"no widgets or network", "path", map[string]string{"jupyter-lab": fakeLab, "conda": fakeBroken}},
		{"micromamba", "micromamba", map[string]string{"micromamba": fakeConda}},
		{"mamba", "mamba", map[string]string{"mamba": fakeConda}},
		{"conda", "conda", map[string]string{"conda": fakeConda}},
		{"Python", "pip", map[string]string{"python3": fakePython}},
		{"broken Jupyter and conda", "pip", map[string]string{
			"jupyter-lab": fakeBroken, "conda": fakeBroken, "python3": fakePython,
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			setUpHome(t)
			setPrograms(t, test.programs)
			actual, err := EnsureJupyter(t.Context(), nil)
			require.NoError(t, err)
			assert.Equal(t, test.expected, actual.Version)
		})
	}
}

func TestEnsureJupyterInstallsOnce(t *testing.T) {
	setUpHome(t)
	for _, conda := range []string{fakeConda, fakeBroken} {
		setPrograms(t, map[string]string{"conda": conda})
		_, err := EnsureJupyter(t.Context(), nil)
		require.NoError(t, err)
	}
}

func TestEnsureJupyterReportsTheCause(t *testing.T) {
	setUpHome(t)
	setPrograms(t, nil)
	_, err := EnsureJupyter(t.Context(), nil)
	assert.ErrorContains(t, err, "no conda or Python")
	assert.ErrorContains(t, err, "Python 3.10 or later")

	setPrograms(t, map[string]string{"conda": fakeBroken})
	_, err = EnsureJupyter(t.Context(), nil)
	assert.ErrorContains(t, err, "conda create: no network")
}

func TestFailedUpgradeKeepsTheInstalledJupyter(t *testing.T) {
	writeExecutable(t, filepath.Join(setUpHome(t).jupyter, "bin", "jupyter-lab"), fakeLab)
	setPrograms(t, map[string]string{"conda": fakeBroken})
	jupyter, err := EnsureJupyter(t.Context(), nil)
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(jupyter.Bin, "jupyter-lab"))
}
