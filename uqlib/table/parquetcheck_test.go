package table

import (
	"encoding/binary"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParquetWithInvalidDeclarations(t *testing.T) {
	const trailerBytes = 8
	valid := makeParquet(t, []struct{ A int32 }{{1}, {2}})
	replaceFooter := func(footer []byte) string {
		end := len(valid) - trailerBytes
		body := valid[:end-int(binary.LittleEndian.Uint32([]byte(valid[end:])))]
		return body + string(binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))) + "PAR1"
	}
	declareRows := func(rowCount int64) string {
		file, err := parquet.OpenFile(strings.NewReader(valid), int64(len(valid)))
		require.NoError(t, err)
		metadata := file.Metadata()
		metadata.NumRows, metadata.RowGroups[0].NumRows = rowCount, rowCount
		footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
		require.NoError(t, err)
		return replaceFooter(footer)
	}
	assertErrors(t, map[string]string{
		valid[:len(valid)-9]: "truncated",
		declareRows(1 << 40): "over 100 times their size",
		declareRows(1):       "2 values in a group of 1 rows",

		replaceFooter([]byte("\x15\x02\x19\xfc\xff\xff\xff\xff\x07")): "a list of 2147483647 items",
	})
}

func TestParquetPageCannotExpandBeyondItsDeclaredSize(t *testing.T) {
	const bombBytes = 64 << 20
	for _, codec := range []compress.Codec{&parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Snappy} {
		bomb, err := codec.Encode(nil, make([]byte, bombBytes))
		require.NoError(t, err)
		rows := []struct{ A [64]byte }{{}}
		path := writeTemporaryFile(t, makeParquet(t, rows, parquet.Compression(fixedOutputCodec{codec, bomb})))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = Read(path, nil)
		runtime.ReadMemStats(&after)
		assert.ErrorContains(t, err, "damaged", codec.String())
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(bombBytes/2), codec.String())
	}
}
