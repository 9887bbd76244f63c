package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readChunks returns all chunks of a reader, and closes it.
func readChunks(t testing.TB, reader *Reader) (chunks []*Table) {
	t.Helper()
	for {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			require.NoError(t, reader.Close())
			return chunks
		}
		require.NoError(t, err)
		chunks = append(chunks, chunk)
	}
}

// assertCountsInChunks checks that a column is 0, 1, 2, … when read whole, and in chunks that outlive later calls.
func assertCountsInChunks(t *testing.T, path string, columnIndex, rowCount int) (lastChunk *Table) {
	t.Helper()
	reader, err := Open(path, nil)
	require.NoError(t, err)
	chunks := readChunks(t, reader)
	require.Greater(t, len(chunks), 1)
	expected := make([]float64, rowCount)
	for i := range expected {
		expected[i] = float64(i)
	}
	for _, tables := range [][]*Table{chunks, {readTable(t, path, nil)}} {
		var actual []float64
		for _, table := range tables {
			values, err := table.Columns[columnIndex].Floats()
			require.NoError(t, err)
			actual = append(actual, values...)
		}
		assert.True(t, slices.Equal(expected, actual), "%d tables with %d rows", len(tables), len(actual))
	}
	return chunks[len(chunks)-1]
}

const catalogueSummary = `name=["NGC 1" "M 31" "2011ax" "IC 10"] count=[3 NaN -7 1200] x=[0.1 2.5 NaN -1234.5] ` +
	`flag=boolean[1 0 0 1] kind=["a" "" "b" "a"] day=time[2024-01-31 1999-12-01 2024-02-29 2024-03-01] ` +
	`y=[1.5 2.25 3 4.125]`

func listCataloguePaths(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/catalogue/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestEveryFormatGivesTheSameValues(t *testing.T) {
	for _, path := range listCataloguePaths(t) {
		assertFileSummary(t, catalogueSummary, path, nil)
	}
}

func TestColumnsOptionReadsOnlyThoseColumns(t *testing.T) {
	for _, path := range listCataloguePaths(t) {
		options := &Options{Columns: []string{"Y", "count", "absent"}}
		assertFileSummary(t, "count=[3 NaN -7 1200] y=[1.5 2.25 3 4.125]", path, options)
		_, err := readTable(t, path, options).Column("absent")
		assert.ErrorContains(t, err, `the columns are "name", "count", "x"`)
	}
}

func TestLimitChunkRows(t *testing.T) {
	for _, path := range listCataloguePaths(t) {
		reader, err := Open(path, nil)
		require.NoError(t, err)
		reader.LimitChunkRows(3)
		chunks := readChunks(t, reader)
		require.Len(t, chunks, 2, path)
		assert.Equal(t, readTable(t, path, nil).Row(3), chunks[1].Row(0), path)
	}
}

func TestUnusedColumnsDoNotPreventReading(t *testing.T) {
	assertFileSummary(t, "x=[1.5 2.5] list=unreadable y=[3 4]", "testdata/special/unused-list.parquet", nil)
	assertFileSummary(
		t,
		"x=[1.5 2.5] list=unreadable wavelength=unreadable y=[3 4]",
		"testdata/special/unused-arrays.npz",
		nil,
	)
	table := readTable(t, "testdata/special/unused-arrays.npz", nil)
	assert.ErrorContains(t, getColumn(t, table, "wavelength").Err(), "has 5 rows, but the table has 2")
}

func TestNotationPersistsAcrossChunks(t *testing.T) {
	reader, err := Open(writeTemporaryFile(t, "d;x\n13/01/2024;1,234.5\n01/02/2024;1,234\n"), nil)
	require.NoError(t, err)
	reader.LimitChunkRows(1)
	chunks := readChunks(t, reader)
	for i, expected := range []string{"time[2024-02-01]", "[1234]"} {
		actual, err := summarizeColumn(chunks[1].Columns[i])
		require.NoError(t, err)
		assert.Equal(t, expected, actual)
	}
}

func TestOversizedTextIsRejectedWithoutReadingIt(t *testing.T) {
	path := writeTemporaryFile(t, strings.Repeat("1,2\n", 2000))
	require.NoError(t, os.Truncate(path, MaxBytes+1))
	_, err := Read(path, nil)
	assert.ErrorContains(t, err, "more than 4 GiB")
}

// writeBenchmarkFile writes 100,000 rows of 20 numbers with six decimals.
func writeBenchmarkFile(b *testing.B, name string) string {
	random := rand.New(rand.NewPCG(1, 1))
	var columns []*Column
	for i := range 20 {
		values := make([]float64, 100_000)
		for row := range values {
			values[row] = math.Round(1e6*random.NormFloat64()) / 1e6
		}
		columns = append(columns, NewFloatColumn(fmt.Sprint("x", i), values))
	}
	table, err := New(columns...)
	require.NoError(b, err)
	path := filepath.Join(b.TempDir(), name)
	require.NoError(b, WriteFile(path, func(w *Writer) error { return w.Write(table) }))
	return path
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"data.csv", "data.csv.gz", "data.parquet"} {
		b.Run(name, func(b *testing.B) {
			path := writeBenchmarkFile(b, name)
			b.ReportAllocs()
			for b.Loop() {
				for _, column := range readTable(b, path, nil).Columns {
					_, err := column.Values()
					require.NoError(b, err)
				}
			}
		})
	}
}
