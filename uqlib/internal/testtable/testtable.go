// Package testtable builds tables for tests. Unlike testkit, it does not depend on GoMLX.
package testtable

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/table"
)

// RowGenerator returns the fields of one row.
type RowGenerator func(random *rand.Rand, row int) []any

// WriteCSV writes a temporary file with a header and rowCount generated rows, and returns its path.
func WriteCSV(t testing.TB, header string, rowCount int, seed uint64, generate RowGenerator) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	random := rand.New(rand.NewPCG(seed, 1))
	require.NoError(t, atomicfile.Write(path, func(file io.Writer) error {
		w := bufio.NewWriter(file) // It retains the first error for Flush.
		_, _ = w.WriteString(header + "\n")
		var line []byte
		for row := range rowCount {
			line = line[:0]
			for _, field := range generate(random, row) {
				line = fmt.Append(line, field, ",")
			}
			line[len(line)-1] = '\n'
			_, _ = w.Write(line)
		}
		return w.Flush()
	}))
	return path
}

// Generate returns the table that [WriteCSV] writes.
func Generate(t testing.TB, header string, rowCount int, seed uint64, generate RowGenerator) *table.Table {
	t.Helper()
	return readTable(t, WriteCSV(t, header, rowCount, seed, generate))
}

// Parse returns the table of a text file with the given lines.
func Parse(t testing.TB, lines ...string) *table.Table {
	t.Helper()
	return readTable(t, writeTemporaryFile(t, []byte(strings.Join(lines, "\n"))))
}

// Array is a NumPy array of float32 in C order. The first axis of Shape is the rows.
type Array struct {
	Shape  []int
	Values []float32
}

// FromArrays returns the table of an .npz file with the given arrays.
func FromArrays(t testing.TB, arrays map[string]Array) *table.Table {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		shape := ""
		for _, size := range arrays[name].Shape {
			shape += fmt.Sprint(size, ",")
		}
		header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }\n", shape)
		prefix := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
		require.NoError(t, err)
		_, err = member.Write(append(prefix, header...))
		require.NoError(t, err)
		require.NoError(t, binary.Write(member, binary.LittleEndian, arrays[name].Values))
	}
	require.NoError(t, archive.Close())
	return readTable(t, writeTemporaryFile(t, file.Bytes()))
}

func writeTemporaryFile(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	require.NoError(t, os.WriteFile(path, content, 0o666))
	return path
}

func readTable(t testing.TB, path string) *table.Table {
	t.Helper()
	rows, err := table.Read(path, nil)
	require.NoError(t, err)
	return rows
}
