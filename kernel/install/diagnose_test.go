package install

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiagnoseKernel(t *testing.T) {
	dirs := setUpHome(t)
	finding := diagnoseKernel(t.Context(), dirs)
	assert.False(t, finding.Broken)
	assert.Equal(t, "not installed", finding.Detail)

	for content, expected := range map[string]string{
		`{"argv": [`: "corrupt", `{"argv": ["/missing/deepuq"]}`: "/missing/deepuq",
	} {
		writeExecutable(t, filepath.Join(dirs.spec, specFilename), content)
		finding := diagnoseKernel(t.Context(), dirs)
		assert.True(t, finding.Broken)
		assert.Contains(t, finding.Detail, expected)
		assert.Contains(t, finding.Remedy, "deepuq kernel install")
	}
}
