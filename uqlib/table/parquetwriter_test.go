package table

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParquetOutputKeepsBinaryTypes(t *testing.T) {
	assertParquetTypeTexts(t, readTable(t, copyFile(t, "testdata/types.parquet", "out.parquet"), nil))
}

func TestParquetOutputInfersTextTypesFromAllRows(t *testing.T) {
	const input = `z,id,late_float,late_text,zip,flag,letter,day,z
1,1237648720693755918,1,1,10115,True,T,2024-01-31,
2,NA,2,2,20095,FALSE,F,,
3,3,2.5,2011ax,01067,,T,2024-02-01 10:30,
`
	outputPath := copyFile(t, writeTemporaryFile(t, input), "out.parquet")
	content, err := os.ReadFile(outputPath)
	require.NoError(t, err)
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	var actual []string
	for _, field := range file.Schema().Fields() {
		actual = append(actual, fmt.Sprint(field.Name(), " ", field.Type().Kind()))
	}
	assert.Equal(t, []string{
		"z INT64", "id INT64", "late_float DOUBLE", "late_text BYTE_ARRAY", "zip BYTE_ARRAY", "flag BOOLEAN",
		"letter BYTE_ARRAY", "day INT64", "z_column9 BYTE_ARRAY",
	}, actual)
	table := readTable(t, outputPath, nil)
	assert.Equal(t, "1237648720693755918", table.Row(0)[1])
	assert.Equal(t, []string{"3", "3", "2.5", "2011ax", "01067", "", "T", "2024-02-01 10:30:00", ""}, table.Row(2))
}

func TestParquetOutputSpansRowGroups(t *testing.T) {
	const rowCount = 40
	field := strings.Repeat("a", 1<<20)
	path := filepath.Join(t.TempDir(), "out.parquet")
	require.NoError(t, WriteFile(path, func(w *Writer) error {
		for row := range int64(rowCount) {
			chunk, err := New(NewIntegerColumn("i", []int64{row}), NewTextColumn("text", []string{field}))
			require.NoError(t, err)
			require.NoError(t, w.Write(chunk))
		}
		return nil
	}))
	assertCountsInChunks(t, path, 0, rowCount)
}
