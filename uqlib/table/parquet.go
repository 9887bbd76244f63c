package table

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"time"

	"github.com/gomlx/compute/dtypes/float16"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
)

// pandasIndexPrefix starts the name under which pandas stores unnamed row labels.
const pandasIndexPrefix = "__index_level_"

// parquetReader reads a Parquet file's row groups in turn, all columns in step.
type parquetReader struct {
	columns       []parquetColumn
	groups        []parquet.RowGroup // not yet started
	remainingRows int64              // in the current group
	values        []parquet.Value
	fileBytes     int64
	expandedBytes int
}

// parquetColumn is a leaf of the schema that is read.
type parquetColumn struct {
	leafIndex   int
	columnIndex int
	decode      valueDecoder
	reader      parquet.ColumnChunkValueReader
}

// valueDecoder appends a value that is not null.
type valueDecoder func(*columnBuilder, parquet.Value)

// emptyPageCodec accepts the page without any compressed bytes that Spark writes if all its values are null.
type emptyPageCodec struct{ compress.Codec }

func (c emptyPageCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

func openParquet(file *io.SectionReader, _ *Options) (source, error) {
	if err := checkParquetFooter(file); err != nil {
		return source{}, newDamagedError(err)
	}
	content, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.FileCompressionCodecs(emptyPageCodec{&parquet.Snappy}))
	if err != nil {
		return source{}, newDamagedError(err)
	}
	r := &parquetReader{groups: content.RowGroups(), fileBytes: file.Size()}
	s := source{rows: r}
	var leafIndices []int
	listNames := map[string]bool{}
	for leafIndex, path := range content.Schema().Columns() {
		leaf, _ := content.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			if !listNames[path[0]] {
				s.columns = append(s.columns, newUnreadableColumn(path[0], describeUnreadableType("lists")))
			}
			listNames[path[0]] = true
			continue
		}
		column := Column{Name: strings.TrimSpace(strings.Join(path, "."))}
		if column.Name == "" || strings.HasPrefix(column.Name, pandasIndexPrefix) {
			column = Column{Name: makeDefaultName(len(s.columns)), Unnamed: true}
		}
		var decode valueDecoder
		column.columnType, decode = selectDecoder(leaf.Node.Type())
		r.columns = append(r.columns, parquetColumn{leafIndex: leafIndex, columnIndex: len(s.columns), decode: decode})
		leafIndices = append(leafIndices, leafIndex)
		s.columns = append(s.columns, column)
	}
	if err := checkColumnCount(len(s.columns)); err != nil {
		return source{}, err
	}
	rowCount := 0.0
	for _, group := range r.groups {
		rowCount += float64(max(group.NumRows(), 0))
	}
	if err := checkExpansion(minFieldBytes*rowCount*float64(len(s.columns)), file.Size()); err != nil {
		return source{}, err
	}
	s.rowCount = int64(rowCount)
	return s, checkParquetPages(file, content.Metadata(), leafIndices)
}

func (r *parquetReader) readRows(b *batch, maxRows int) error {
	for r.remainingRows <= 0 {
		if err := r.Close(); err != nil {
			return newDamagedError(err)
		}
		if len(r.groups) == 0 {
			return io.EOF
		}
		chunks := r.groups[0].ColumnChunks()
		for i, column := range r.columns {
			if b.builders[column.columnIndex] != nil {
				r.columns[i].reader = parquet.NewColumnChunkValueReader(chunks[column.leafIndex])
			}
		}
		r.remainingRows = r.groups[0].NumRows()
		r.groups = r.groups[1:]
	}
	if len(r.values) < maxRows {
		r.values = make([]parquet.Value, maxRows)
	}
	count := int(min(int64(maxRows), r.remainingRows))
	for _, column := range r.columns {
		if b.builders[column.columnIndex] == nil {
			continue
		}
		if err := r.readColumn(column, b.builders[column.columnIndex], count); err != nil {
			return err
		}
	}
	b.rowCount += count
	r.remainingRows -= int64(count)
	return nil
}

func (r *parquetReader) readColumn(column parquetColumn, builder *columnBuilder, count int) error {
	for count > 0 {
		readCount, err := column.reader.ReadValues(r.values[:count])
		if readCount == 0 || err != nil && !isEnd(err) {
			return newDamagedError(err)
		}
		for _, value := range r.values[:readCount] {
			if value.IsNull() {
				builder.appendNull()
				continue
			}
			previousBytes := len(builder.text)
			column.decode(builder, value)
			if textBytes := len(builder.text) - previousBytes; textBytes > 0 {
				r.expandedBytes += textBytes // A dictionary repeats a long text at almost no cost in the file.
				if err := checkExpansion(float64(r.expandedBytes), r.fileBytes); err != nil {
					return err
				}
			}
		}
		count -= readCount
	}
	return nil
}

// Close closes the readers of the current row group.
func (r *parquetReader) Close() (err error) {
	for i, column := range r.columns {
		if column.reader == nil {
			continue
		}
		if closeErr := column.reader.Close(); closeErr != nil {
			err = closeErr
		}
		r.columns[i].reader = nil
	}
	return err
}

// selectDecoder maps a logical type, or else a physical one, to a column type and its decoder.
func selectDecoder(t parquet.Type) (columnType, valueDecoder) {
	var logicalType format.LogicalTypeValue
	if t.LogicalType() != nil {
		logicalType = t.LogicalType().Value
	}
	switch logical := logicalType.(type) {
	case *format.DecimalType:
		return selectDecimalDecoder(int(logical.Precision), int(logical.Scale))
	case *format.DateType:
		return columnType{storage: storageDate, tick: day}, decodeInteger
	case *format.TimeType:
		return columnType{storage: storageTimeOfDay, tick: logical.Unit.Value.Duration()}, decodeInteger
	case *format.TimestampType:
		tick := logical.Unit.Value.Duration()
		return columnType{storage: storageTimestamp, tick: tick, isUTC: logical.IsAdjustedToUTC}, decodeInteger
	case *format.UUIDType:
		return columnType{storage: storageString}, func(b *columnBuilder, v parquet.Value) {
			b.text = hex.AppendEncode(b.text, v.ByteArray())
			b.endField()
		}
	case *format.Float16Type:
		return columnType{storage: storageFloat32}, func(b *columnBuilder, v parquet.Value) {
			b.appendFloat(widenFloat32(float16.FromBits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()))
		}
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int64 {
			return columnType{storage: storageUint64}, decodeInteger
		}
		if !logical.IsSigned {
			return columnType{storage: storageInt64}, func(b *columnBuilder, v parquet.Value) {
				b.appendInteger(int64(v.Uint32()))
			}
		}
	}
	return selectPhysicalDecoder(t.Kind())
}

func selectPhysicalDecoder(kind parquet.Kind) (columnType, valueDecoder) {
	switch kind {
	case parquet.Boolean:
		return columnType{storage: storageBoolean}, func(b *columnBuilder, v parquet.Value) { b.appendBoolean(v.Boolean()) }
	case parquet.Int32, parquet.Int64:
		return columnType{storage: storageInt64}, decodeInteger
	case parquet.Float:
		return columnType{storage: storageFloat32}, func(b *columnBuilder, v parquet.Value) {
			b.appendFloat(widenFloat32(v.Float()))
		}
	case parquet.Double:
		return columnType{storage: storageFloat64}, func(b *columnBuilder, v parquet.Value) { b.appendFloat(v.Double()) }
	case parquet.Int96: // Spark's timestamp: nanoseconds of the day, then the Julian day.
		return columnType{storage: storageTimestamp, tick: time.Microsecond}, func(b *columnBuilder, v parquet.Value) {
			const julianDayOf1970 = 2440588
			words := v.Int96()
			b.appendInteger((int64(words[2])-julianDayOf1970)*day.Microseconds() + time.Duration(words.Int64()).Microseconds())
		}
	}
	return columnType{storage: storageString}, func(b *columnBuilder, v parquet.Value) {
		b.text = appendValidUTF8(b.text, v.ByteArray())
		b.endField()
	}
}

func decodeInteger(b *columnBuilder, v parquet.Value) { b.appendInteger(convertToInt64(v)) }

func convertToInt64(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// selectDecimalDecoder decodes integers that stand for themselves divided by 10^scale. Decimals with more digits than
// a float64 holds are kept as text, so that they are written out unchanged.
func selectDecimalDecoder(precision, scale int) (columnType, valueDecoder) {
	const maxDigits, maxBytes = 76, 32 // of a 256-bit decimal
	if scale < 0 || scale > maxDigits {
		panic(fmt.Sprint("a decimal's scale is ", scale))
	}
	unscaled := new(big.Int)
	decodeUnscaled := func(v parquet.Value) *big.Int {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			return unscaled.SetInt64(convertToInt64(v))
		}
		data := v.ByteArray() // big-endian two's complement
		if len(data) > maxBytes {
			panic(fmt.Sprintf("a decimal has %d bytes", len(data)))
		}
		if unscaled.SetBytes(data); len(data) > 0 && int8(data[0]) < 0 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
		return unscaled
	}
	if max(precision, scale) <= maxExactDigits {
		return columnType{storage: storageFloat64}, func(b *columnBuilder, v parquet.Value) {
			b.appendFloat(float64(decodeUnscaled(v).Int64()) / math.Pow10(scale))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return columnType{storage: storageUntyped}, func(b *columnBuilder, v parquet.Value) {
		b.appendText(new(big.Rat).SetFrac(decodeUnscaled(v), divisor).FloatString(scale))
	}
}
