package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"pgregory.net/rapid"
)

func TestCopyUnedited(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "directory")
	shipped := fstest.MapFS{}
	release := func(content string) string {
		for _, name := range []string{"0/solution.ipynb", "1.ipynb", "2.ipynb", "doc.go"} {
			shipped[name] = &fstest.MapFile{Data: []byte(content)}
		}
		var log strings.Builder
		first, err := copyUnedited(shipped, dir, &log)
		require.NoError(t, err)
		assert.Equal(t, "1.ipynb", first)
		return log.String()
	}
	edited := filepath.Join(dir, "2.ipynb")

	release("v1")
	writeExecutable(t, edited, "mine")
	assert.Empty(t, release("v1"))
	assert.Contains(t, release("v2"), edited)
	assert.Contains(t, readFile(t, edited), "mine")
	assert.Contains(t, readFile(t, filepath.Join(dir, "0", "solution.ipynb")), "v2")

	writeExecutable(t, filepath.Join(dir, manifestName), "damaged")
	release("v3")
	assert.Contains(t, readFile(t, edited), "mine")
	assert.NoFileExists(t, filepath.Join(dir, "doc.go"))
}

// After any series of releases, edits and deletions, a file is the user's last edit, or else the latest release.
func TestEditsAreNeverLost(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		file := filepath.Join(t.TempDir(), "1.ipynb")
		edited := false
		actions := rapid.SampledFrom([]string{"edit", "delete", "v1", "v2"})
		for _, step := range rapid.SliceOfN(actions, 1, 6).Draw(rt, "steps") {
			switch step {
			case "edit":
				writeExecutable(t, file, "mine")
				edited = true
			case "delete":
				require.NoError(t, os.RemoveAll(file))
				edited = false
			default:
				_, err := copyUnedited(fstest.MapFS{"1.ipynb": {Data: []byte(step)}}, filepath.Dir(file), nil)
				require.NoError(t, err)
				expected := step
				if edited {
					expected = "mine"
				}
				require.Equal(rt, expected, readFile(t, file))
			}
		}
	})
}
