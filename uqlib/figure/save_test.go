package figure

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var saveExtensions = []string{".png", ".svg", ".pdf"}

func newSmallFigure() Figure { return Lines(Axes{}, Series{Y: []float64{1, 2}}).Sized(2, 2) }

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestSaveSelectsFormatByExtension(t *testing.T) {
	f, directory := newSmallFigure(), t.TempDir()
	for name, render := range map[string]func() ([]byte, error){"a.svg": f.SVG, "a.pdf": f.PDF} {
		expected, err := render()
		require.NoError(t, err)
		require.NoError(t, f.Save(filepath.Join(directory, name)))
		assert.Equal(t, expected, readFile(t, filepath.Join(directory, name)))
	}
	path := filepath.Join(directory, "a.PNG")
	require.NoError(t, f.Save(path))
	assert.Equal(t, image.Pt(600, 600), decodePNG(t, readFile(t, path), nil).Bounds().Size())
	assert.ErrorContains(t, f.Save(filepath.Join(directory, "a.jpg")), ".png, .svg or .pdf")
}

// The file-size limit applies to a whole process, so the failing writes run in a subprocess.
func TestFailedSaveKeepsPreviousFile(t *testing.T) {
	const directoryVariable = "DEEPUQ_TEST_SAVE_DIRECTORY"
	if directory := os.Getenv(directoryVariable); directory != "" {
		saveUnderFileSizeLimit(t, directory)
		return
	}
	directory := t.TempDir()
	for _, extension := range saveExtensions {
		path := filepath.Join(directory, "figure"+extension)
		require.NoError(t, os.WriteFile(path, []byte("previous"), 0o666))
		require.ErrorContains(t, Lines(Axes{}).Save(path), "nothing to draw")
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	command.Env = append(os.Environ(), directoryVariable+"="+directory)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())

	for _, extension := range saveExtensions {
		assert.Equal(t, "previous", string(readFile(t, filepath.Join(directory, "figure"+extension))))
	}
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	assert.Len(t, entries, len(saveExtensions), "no temporary file may remain")
}

func saveUnderFileSizeLimit(t *testing.T, directory string) {
	var original syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &original))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: original.Max}))
	for _, extension := range saveExtensions {
		assert.ErrorIs(t, newSmallFigure().Save(filepath.Join(directory, "figure"+extension)), syscall.EFBIG)
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &original))
}
