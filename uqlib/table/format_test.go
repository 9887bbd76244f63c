package table

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compressWithGzip(t testing.TB, content string) string {
	var compressed strings.Builder
	w := gzip.NewWriter(&compressed)
	_, err := io.WriteString(w, content)
	require.NoError(t, errors.Join(err, w.Close()))
	return compressed.String()
}

// makeZip returns an archive of the entries, given as alternating names and contents.
func makeZip(t testing.TB, namesAndContents ...string) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for entry := range slices.Chunk(namesAndContents, 2) {
		part, err := w.Create(entry[0])
		require.NoError(t, err)
		_, err = io.WriteString(part, entry[1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.String()
}

func TestUnsupportedFormatsAreNamed(t *testing.T) {
	const votable = "<?xml version=\"1.0\"?>\n<!-- note -->\n<VOTABLE version=\"1.4\">"
	assertErrors(t, map[string]string{
		votable:                            `it is VOTable, which is not read: convert it with python -c "from astropy`,
		compressWithGzip(t, votable):       "it is VOTable",
		"\x89HDF\r\n\x1a\n":                "it is HDF5",
		"\xd0\xcf\x11\xe0":                 "it is .xls",
		"<!DOCTYPE html>\n<p>404":          "it is HTML",
		"[\n {\"x\": 1}]":                  "it is JSON",
		"\xfd7zXZ\x00":                     "unpack it with unxz",
		makeZip(t, "content.xml", ""):      "(.ods)",
		makeZip(t, "notes.txt", ""):        "neither .xlsx nor .npz",
		compressWithGzip(t, "PK\x03\x04."): "inside gzip",
	})
}

func TestGzip(t *testing.T) {
	whole := compressWithGzip(t, "x,y\n"+strings.Repeat("1,2\n", 5000))
	assertSummaries(t, map[string]string{
		compressWithGzip(t, "x,y\n1,2\n") + compressWithGzip(t, "3,4\n"): "x=[1 3] y=[2 4]",
		compressWithGzip(t, readFixture(t, "fortran.npy")):               "column1=[0 3] column2=[1 4] column3=[2 5]",
	})
	assertErrors(t, map[string]string{
		whole[:3]:             "damaged or truncated",
		whole[:len(whole)-12]: "damaged or truncated",
		whole[:len(whole)-8] + "\x00\x00\x00\x00.": "damaged or truncated",
	})
}

func TestGzipExpansionIsLimited(t *testing.T) {
	member := compressWithGzip(t, strings.Repeat("\n", 1<<20))
	bomb := strings.Repeat(member, minExpansionLimit>>20+1)
	stream, err := newGzipStream(strings.NewReader(bomb), int64(len(bomb)))
	require.NoError(t, err)
	size, err := io.Copy(io.Discard, stream)
	assert.ErrorContains(t, err, "over 100 times their size")
	assert.LessOrEqual(t, size, int64(minExpansionLimit))
}

func TestArchiveThatDeclaresTooMuchIsRejected(t *testing.T) {
	for size, expected := range map[uint64]string{1 << 30: "over 100 times their size", 1 << 63: "the limit is 4 GiB"} {
		var archive strings.Builder
		w := zip.NewWriter(&archive)
		_, err := w.CreateRaw(&zip.FileHeader{Name: "x.npy", Method: zip.Deflate, UncompressedSize64: size})
		require.NoError(t, errors.Join(err, w.Close()))
		assertErrors(t, map[string]string{archive.String(): expected})
	}
}

func TestEveryFormatIsReadFromAPipe(t *testing.T) {
	for _, path := range listCataloguePaths(t) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		pipePath := filepath.Join(t.TempDir(), "pipe")
		require.NoError(t, syscall.Mkfifo(pipePath, 0o600))
		var writer sync.WaitGroup
		writer.Go(func() { assert.NoError(t, os.WriteFile(pipePath, content, 0o600)) })
		assertFileSummary(t, catalogueSummary, pipePath, nil)
		writer.Wait()
	}
}
