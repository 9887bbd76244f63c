package report_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/report"
)

func TestWriteDirectoryWritesEveryFormatAndRemovesStaleFiles(t *testing.T) {
	directory := filepath.Join(t.TempDir(), "new", "report")
	listNames := func() []string {
		names, err := fs.Glob(os.DirFS(directory), "*")
		require.NoError(t, err)
		return names
	}
	table := figure.Table{Header: []string{"Seed"}, Rows: [][]string{{"7"}}}
	warnings, err := report.WriteDirectory(directory, report.Contents{
		Files:   map[string][]byte{"failures.txt": []byte("one")},
		Tables:  map[string]figure.Table{"seeds": table},
		Figures: map[string]figure.Figure{"loss": figure.Lines(figure.Axes{}, figure.Series{Y: []float64{2, 1}})},
	})
	require.NoError(t, err)
	assert.Empty(t, warnings)
	assert.Equal(t, []string{"failures.txt", "loss.pdf", "loss.png", "loss.svg", "seeds.md", "seeds.tex"}, listNames())
	for name, expected := range map[string]string{"seeds.md": table.Markdown(), "seeds.tex": table.LaTeX()} {
		actual, err := os.ReadFile(filepath.Join(directory, name))
		require.NoError(t, err)
		assert.Equal(t, expected, string(actual))
	}

	warnings, err = report.WriteDirectory(directory, report.Contents{
		Files:   map[string][]byte{"failures.txt": nil, "absent.txt": nil},
		Figures: map[string]figure.Figure{"loss": figure.SigmaAl[figure.SigmaSample]()},
	})
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], `"loss" is omitted`)
	assert.Equal(t, []string{"seeds.md", "seeds.tex"}, listNames())
}

func TestCreateDirectoryRefusesAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, nil, 0o666))
	assert.ErrorContains(t, report.CreateDirectory(path), "cannot write to "+path)
}
