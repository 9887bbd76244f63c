package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go allocates whatever sizes a file declares, and running out of memory cannot be caught.
// The checks in this file therefore come first. parquet-go then limits each page to its declared size.

const maxThriftListLength = 1 << 20

// boundedThrift rejects lists and strings longer than the bytes that hold them.
type boundedThrift struct {
	thriftReader
	limit int64
}

// thriftReader is embedded under this name because it has a method named Reader.
type thriftReader = thrift.Reader

func (r boundedThrift) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if err == nil && int64(list.Size) > min(r.limit, maxThriftListLength) {
		err = fmt.Errorf("a list of %d items", list.Size)
	}
	return list, err
}

func (r boundedThrift) ReadBytes() ([]byte, error) {
	length, err := r.ReadLength()
	if err != nil || int64(length) > r.limit {
		return nil, fmt.Errorf("a string of %d bytes", length)
	}
	data := make([]byte, length)
	_, err = io.ReadFull(r.Reader(), data)
	return data, err
}

func (r boundedThrift) ReadString() (string, error) {
	data, err := r.ReadBytes()
	return string(data), err
}

// decodeThrift decodes the start of a section into v, and returns the rest.
func decodeThrift(section *io.SectionReader, v any) (*io.SectionReader, error) {
	buffered := bufio.NewReaderSize(section, 512)
	reader := boundedThrift{new(thrift.CompactProtocol).NewReader(buffered), section.Size()}
	err := thrift.NewDecoder(reader).Decode(v)
	end, _ := section.Seek(-int64(buffered.Buffered()), io.SeekCurrent)
	file, start, size := section.Outer()
	return io.NewSectionReader(file, start+end, size-end), err
}

func checkParquetFooter(file *io.SectionReader) error {
	var tail [8]byte
	_, err := file.ReadAt(tail[:], file.Size()-8)
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if err != nil || string(tail[4:]) != "PAR1" || size > file.Size()-8 {
		return io.ErrUnexpectedEOF
	}
	_, err = decodeThrift(io.NewSectionReader(file, file.Size()-8-size, size), new(format.FileMetaData))
	return err
}

// checkParquetPages checks the declared sizes of the pages of the given leaf columns.
func checkParquetPages(file *io.SectionReader, metadata *format.FileMetaData, leafIndices []int) error {
	expandedBytes := 0.0
	for _, group := range metadata.RowGroups {
		for _, leafIndex := range leafIndices {
			if group.NumRows == 0 {
				break // Its offsets are arbitrary, and it is not read.
			}
			valueCount, chunkBytes, err := measureColumnChunk(file, &group.Columns[leafIndex].MetaData)
			if err != nil {
				return newDamagedError(err)
			}
			expandedBytes += chunkBytes
			if err := checkExpansion(expandedBytes, file.Size()); err != nil {
				return err
			}
			if valueCount != group.NumRows {
				return newDamagedError(fmt.Sprintf("a column of %d values in a group of %d rows", valueCount, group.NumRows))
			}
		}
	}
	return nil
}

// measureColumnChunk sums the values and the uncompressed sizes that a chunk's page headers declare.
func measureColumnChunk(file *io.SectionReader, chunk *format.ColumnMetaData) (values int64, size float64, err error) {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > file.Size()-start {
		return 0, 0, errors.New("a column lies outside the file")
	}
	for rest := io.NewSectionReader(file, start, chunk.TotalCompressedSize); rest.Size() > 0; {
		var header format.PageHeader
		body, err := decodeThrift(rest, &header)
		pageBytes := int64(header.CompressedPageSize)
		if err != nil || pageBytes < 0 || pageBytes > body.Size() {
			return 0, 0, errors.New("a page header")
		}
		valueCount := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues)
		values += int64(valueCount)
		entryCount := max(valueCount, header.DictionaryPageHeader.V.NumValues, 0)
		size += max(float64(header.UncompressedPageSize), minFieldBytes*float64(entryCount))
		_, offset, _ := body.Outer()
		if chunk.Codec == format.Snappy && !hasDeclaredSnappySize(io.NewSectionReader(file, offset, pageBytes), &header) {
			return 0, 0, errors.New("a compressed page")
		}
		rest = io.NewSectionReader(file, offset+pageBytes, body.Size()-pageBytes)
	}
	return values, size, nil
}

// hasDeclaredSnappySize does the check that parquet-go omits for a custom codec such as [emptyPageCodec].
func hasDeclaredSnappySize(page *io.SectionReader, header *format.PageHeader) bool {
	levelBytes := int64(0)
	if v2 := header.DataPageHeaderV2; v2.Valid {
		if v2.V.IsCompressed.Valid && !v2.V.IsCompressed.V {
			return true
		}
		if min(v2.V.RepetitionLevelsByteLength, v2.V.DefinitionLevelsByteLength) < 0 {
			return false
		}
		levelBytes = int64(v2.V.RepetitionLevelsByteLength) + int64(v2.V.DefinitionLevelsByteLength)
	}
	var prefix [binary.MaxVarintLen64]byte
	if count, _ := page.ReadAt(prefix[:], levelBytes); count == 0 {
		return true
	}
	decodedBytes, err := snappy.DecodedLen(prefix[:])
	return err == nil && decodedBytes <= int(header.UncompressedPageSize)
}
