package table

import (
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func makeParquet[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var file strings.Builder
	require.NoError(t, parquet.Write(&file, rows, options...))
	return file.String()
}

var parquetTypeTexts = map[string]string{
	"f64": "0.1|", "f32": "0.1|-2", "f16": "1.5|-2", "i8": "-128|127", "u32": "4294967295|0",
	"u64": "18446744073709551615|0", "flag": "True|False", "text": "Zoë|", "category": "a|b", "decimal": "-12.3|0.05",
	"day": "2024-01-31|1969-12-31", "moment": "2024-01-31 10:20:30.5|1969-12-31 23:59:59", "clock": "10:20:30|00:00:00",
	"point.x": "1|2", "column15": "7|3",
}

func assertParquetTypeTexts(t *testing.T, table *Table) {
	for name, expected := range parquetTypeTexts {
		column := getColumn(t, table, name)
		assert.Equal(t, expected, column.Text(0)+"|"+column.Text(1), name)
		assert.Equal(t, name == "column15", column.Unnamed, name)
	}
}

func TestParquetTypes(t *testing.T) {
	assertParquetTypeTexts(t, readTable(t, "testdata/types.parquet", nil))
}

func TestParquetChunks(t *testing.T) {
	rows := make([]struct{ A, B int32 }, 70000)
	for i := range rows {
		rows[i].B = int32(i)
	}
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Zstd, &parquet.Lz4Raw} {
		file := makeParquet(
			t,
			rows,
			parquet.Compression(codec),
			parquet.MaxRowsPerRowGroup(50000),
			parquet.PageBufferSize(9999),
		)
		assertCountsInChunks(t, writeTemporaryFile(t, file), 1, len(rows))
	}
}

// fixedOutputCodec claims to be Codec, and writes the same bytes for every page.
type fixedOutputCodec struct {
	compress.Codec
	output []byte
}

func (c fixedOutputCodec) Encode(dst, _ []byte) ([]byte, error) {
	return append(dst[:0], c.output...), nil
}

func TestParquetPageWithoutCompressedBytes(t *testing.T) {
	file := makeParquet(t, []struct{ A *float32 }{{}}, parquet.Compression(fixedOutputCodec{Codec: &parquet.Snappy}))
	assertSummaries(t, map[string]string{file: "A=[NaN]"})
}
