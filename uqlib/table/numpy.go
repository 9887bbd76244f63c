package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// npyPatterns match the parts of a .npy header, which is a Python dictionary.
var npyPatterns = sync.OnceValue(func() (patterns struct{ descr, order, shape, field, code *regexp.Regexp }) {
	patterns.descr = regexp.MustCompile(`'descr': *('[^']*'|\[.*\])`)
	patterns.order = regexp.MustCompile(`'fortran_order': *True`)
	patterns.shape = regexp.MustCompile(`'shape': *\(([^)]*)\)`)
	patterns.field = regexp.MustCompile(`^\(('[^']*'|"[^"]*"), '([^']*)'(?:, \(([^)]*)\))?\)(?:, )?`)
	patterns.code = regexp.MustCompile(`^([<>|=])([a-zA-Z])(\d{0,7})(?:\[(\w+)\])?$`)
	return patterns
})

var numpyTicks = map[string]time.Duration{
	"D": day, "h": time.Hour, "m": time.Minute, "s": time.Second,
	"ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond,
}

// npyHeader describes a .npy file.
type npyHeader struct {
	descr     string
	shape     []int
	isFortran bool
	size      int64 // in bytes, including the signature
}

func openNpy(file *io.SectionReader, options *Options) (source, error) {
	a, err := openNpyArray("", file, file.Size(), func() (io.ReaderAt, error) { return file, nil })
	if err != nil {
		return source{}, err
	}
	if a == nil {
		return source{}, errNoRows
	}
	return joinArrays([]*array{a}, a.rowCount, options)
}

func openNpz(file io.ReaderAt, archive *zip.Reader, options *Options) (source, error) {
	if err := checkColumnCount(len(archive.File)); err != nil {
		return source{}, err
	}
	var arrays []*array
	for _, entry := range archive.File {
		name, ok := strings.CutSuffix(entry.Name, ".npy")
		if !ok {
			continue
		}
		stream, err := entry.Open()
		if err != nil {
			return source{}, newDamagedError(err)
		}
		a, err := openNpyArray(name, stream, int64(entry.UncompressedSize64), func() (io.ReaderAt, error) {
			return openRandomAccess(file, entry)
		})
		if err != nil {
			return source{}, fmt.Errorf("array %s: %w", quote(name), err)
		}
		if a != nil {
			arrays = append(arrays, a)
		}
	}
	return joinArrays(arrays, findCommonRowCount(arrays), options)
}

// findCommonRowCount returns the most common row count above 0. The arrays with more data win a tie.
func findCommonRowCount(arrays []*array) (rowCount int) {
	arrayCounts, byteCounts := map[int]int{}, map[int]int{}
	for _, a := range arrays {
		if a.rowCount == 0 {
			continue
		}
		arrayCounts[a.rowCount]++
		byteCounts[a.rowCount] += a.rowCount * a.rowBytes
		if cmp.Or(arrayCounts[a.rowCount]-arrayCounts[rowCount], byteCounts[a.rowCount]-byteCounts[rowCount]) > 0 {
			rowCount = a.rowCount
		}
	}
	return rowCount
}

// openRandomAccess verifies an archive's entry and returns its bytes: in place, or in memory if it is compressed.
func openRandomAccess(file io.ReaderAt, entry *zip.File) (io.ReaderAt, error) {
	stream, err := entry.Open()
	if err != nil {
		return nil, err
	}
	if entry.Method != zip.Store {
		data := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
		_, err := data.ReadFrom(stream)
		return bytes.NewReader(data.Bytes()), err
	}
	if _, err := io.Copy(io.Discard, stream); err != nil {
		return nil, err
	}
	offset, err := entry.DataOffset()
	return io.NewSectionReader(file, offset, int64(entry.UncompressedSize64)), err
}

// openNpyArray opens a .npy file of fileBytes. It returns nil for a scalar, such as a saved setting, which has no rows.
func openNpyArray(name string, stream io.Reader, fileBytes int64, openAt func() (io.ReaderAt, error)) (*array, error) {
	header, err := readNpyHeader(stream, fileBytes)
	if err != nil {
		return nil, newDamagedError(err)
	}
	if len(header.shape) == 0 {
		return nil, nil
	}
	a := &array{name: name, rowCount: header.shape[0], stream: stream}
	dataBytes := fileBytes - header.size
	var itemBytes float64
	if a.fields, itemBytes = parseNpyFields(name, header); itemBytes == 0 { // Pickled objects have no fixed size.
		return a, nil
	}
	if expectedBytes := itemBytes * countElements(header.shape); expectedBytes != float64(dataBytes) {
		return nil, newDamagedError(fmt.Sprintf("shape %v needs %.0f bytes, but %d follow",
			header.shape, expectedBytes, dataBytes))
	}
	a.rowBytes = int(dataBytes) / max(a.rowCount, 1)
	if header.isFortran && len(header.shape) > 1 {
		content, err := openAt()
		if err != nil {
			return nil, newDamagedError(err)
		}
		a.fortran = io.NewSectionReader(content, header.size, dataBytes)
	}
	return a, nil
}

// readNpyHeader reads versions 1 to 3 of the format.
func readNpyHeader(stream io.Reader, fileBytes int64) (header npyHeader, err error) {
	var preamble struct {
		Signature    [6]byte
		Major, Minor uint8
	}
	if err := binary.Read(stream, binary.LittleEndian, &preamble); err != nil {
		return header, err
	}
	var length [4]byte
	lengthBytes := len(length)
	if preamble.Major == 1 {
		lengthBytes = 2
	}
	if _, err := io.ReadFull(stream, length[:lengthBytes]); err != nil {
		return header, err
	}
	textBytes := int64(binary.LittleEndian.Uint32(length[:]))
	if header.size = int64(binary.Size(preamble)+lengthBytes) + textBytes; header.size > min(fileBytes, MaxRowBytes) {
		return header, fmt.Errorf("a header of %d bytes", header.size)
	}
	text := make([]byte, textBytes)
	if _, err := io.ReadFull(stream, text); err != nil {
		return header, err
	}
	descr, shape := npyPatterns().descr.FindSubmatch(text), npyPatterns().shape.FindSubmatch(text)
	if descr == nil || shape == nil {
		return header, fmt.Errorf("the header %s", text)
	}
	header.descr = string(appendValidUTF8(nil, descr[1]))
	header.isFortran = npyPatterns().order.Match(text)
	header.shape, err = parseShape(strings.ReplaceAll(string(shape[1]), "L", "")) // Python 2 wrote 3L.
	return header, err
}

// parseShape parses sizes that commas separate.
func parseShape(text string) (shape []int, err error) {
	for token := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		size, err := strconv.Atoi(token)
		if err != nil || size < 0 {
			return nil, fmt.Errorf("the shape (%s)", text)
		}
		shape = append(shape, size)
	}
	return shape, nil
}

// parseNpyFields returns the fields of a plain or a structured array, and the size of one item, or 0 if it is unknown.
func parseNpyFields(name string, header npyHeader) (fields []arrayField, itemBytes float64) {
	rest, isStructured := strings.CutPrefix(header.descr, "[")
	if !isStructured {
		field := parseNpyField(name, strings.Trim(header.descr, "'"), header.shape[1:])
		return []arrayField{field}, float64(field.dtype.size)
	}
	for rest != "]" {
		match := npyPatterns().field.FindStringSubmatch(rest)
		if match == nil || len(header.shape) > 1 {
			return []arrayField{{name: name, problem: describeUnreadableType("nested records")}}, 0
		}
		rest = rest[len(match[0]):]
		shape, err := parseShape(match[3])
		field := parseNpyField(match[1][1:len(match[1])-1], match[2], shape)
		if err != nil || field.dtype.size == 0 {
			return []arrayField{{name: name, problem: describeUnreadableType("records with Python objects")}}, 0
		}
		field.offset = int(itemBytes)
		itemBytes += float64(field.dtype.size) * countElements(shape)
		if field.name != "" { // The others are padding.
			fields = append(fields, field)
		}
	}
	if itemBytes == 0 {
		return nil, 0 // Its fields have no values.
	}
	return fields, itemBytes
}

// parseNpyField parses a type code such as <f8. The size of an unreadable type is 0 if it is unknown.
func parseNpyField(name, code string, shape []int) arrayField {
	field := arrayField{name: strings.TrimSpace(name), shape: shape}
	unreadable := "has the type " + quote(code) + ", which is not read: convert it with astype(float) or astype(str)"
	match := npyPatterns().code.FindStringSubmatch(code)
	if match == nil || match[2] == "O" {
		field.problem = unreadable
		return field
	}
	d := dtype{size: parseDigits(match[3]), isBigEndian: match[1] == ">", tick: numpyTicks[match[4]]}
	isWordSize := slices.Contains([]int{1, 2, 4, 8}, d.size)
	switch letter := match[2]; {
	case letter == "i" && isWordSize:
		d.kind = elementSigned
	case letter == "u" && isWordSize:
		d.kind = elementUnsigned
	case letter == "f" && isWordSize && d.size > 1:
		d.kind = elementFloat
	case letter == "b" && d.size == 1:
		d.kind = elementBoolean
	case letter == "S" && d.size > 0:
		d.kind = elementBytes
	case letter == "U" && d.size > 0:
		d.kind = elementRunes
		d.size *= runeBytes
	case (letter == "M" || letter == "m") && d.size == 8 && d.tick != 0:
		d.hasNull, d.null = true, math.MinInt64 // NaT
		d.kind = elementTime
		if letter == "m" { // A time difference is read in seconds.
			d.kind = elementSigned
			d.isScaled, d.scale = true, d.tick.Seconds()
		}
	default:
		field.problem = unreadable
	}
	field.dtype = d
	return field
}
