package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func openFITS(file *io.SectionReader, options *Options) (source, error) {
	hdus, err := readHDUs(file)
	if err != nil {
		return source{}, err
	}
	var selected, stack []*hdu
	if options.Extension != "" {
		selected, err = selectNamedHDUs(hdus, options.Extension)
	} else {
		selected, stack, err = selectDefaultHDUs(hdus)
	}
	if err != nil {
		return source{}, err
	}
	var arrays []*array
	for _, h := range selected {
		a, err := h.openArray()
		if err != nil {
			return source{}, err
		}
		arrays = append(arrays, a)
	}
	if stack != nil {
		a, err := stackImages(stack)
		if err != nil {
			return source{}, err
		}
		arrays = append(arrays, a)
	}
	if len(arrays) == 0 {
		return source{}, errNoRows
	}
	return joinArrays(arrays, arrays[0].rowCount, options)
}

func describeHDUs(hdus []*hdu) string {
	names := make([]string, len(hdus))
	for i, h := range hdus {
		names[i] = h.String()
	}
	return quoteAll(names)
}

func selectNamedHDUs(hdus []*hdu, extensions string) (selected []*hdu, err error) {
	for name := range strings.SplitSeq(extensions, ",") {
		index := slices.IndexFunc(hdus, func(h *hdu) bool {
			return slices.Contains([]string{strconv.Itoa(h.index), foldName(h.getName()), foldName(h.String())}, foldName(name))
		})
		if index < 0 {
			return nil, fmt.Errorf("it has no extension %s: the HDUs are %s", quote(name), describeHDUs(hdus))
		}
		if h := hdus[index]; !h.isTable() && !h.isImage() {
			return nil, fmt.Errorf("its HDU %s holds neither a table nor an image: the HDUs are %s",
				quote(h.String()), describeHDUs(hdus))
		}
		if !slices.Contains(selected, hdus[index]) {
			selected = append(selected, hdus[index])
		}
	}
	return selected, nil
}

// selectDefaultHDUs returns the only table, and the vectors and image stacks with as many rows. If the file has one
// two-dimensional image for each row instead, those are returned as stack.
func selectDefaultHDUs(hdus []*hdu) (selected, stack []*hdu, err error) {
	filter := func(keep func(*hdu) bool) []*hdu {
		return slices.DeleteFunc(slices.Clone(hdus), func(h *hdu) bool { return !keep(h) })
	}
	if slices.ContainsFunc(hdus, (*hdu).isTileCompressed) {
		return nil, nil, errTileCompressed
	}
	tables := filter(func(h *hdu) bool { return h.isTable() && h.shape[0] > 1 }) // One row is usually metadata.
	if len(tables) == 0 {
		tables = filter((*hdu).isTable)
	}
	if len(tables) > 1 {
		return nil, nil, fmt.Errorf("the HDUs %s all hold tables: choose one with the extension option", describeHDUs(tables))
	}
	planes := filter(func(h *hdu) bool { return h.isImage() && len(h.shape) == 2 })
	cubes := filter(func(h *hdu) bool { return h.isImage() && len(h.shape) > 2 })
	vectors := filter(func(h *hdu) bool {
		return h.isImage() && len(h.shape) == 1 && h.keywords["VOTMETA"] != "T" // TOPCAT stores its metadata so.
	})
	candidates := slices.Concat(tables, cubes, vectors)
	if len(candidates) == 0 {
		if len(planes) > 1 {
			return nil, planes, nil
		}
		return planes, nil, nil
	}
	rowCount := candidates[0].shape[0]
	// A cube with another row count is kept, so that it is reported as unreadable and not silently omitted.
	selected = slices.DeleteFunc(candidates, func(h *hdu) bool { return len(h.shape) == 1 && h.shape[0] != rowCount })
	if len(planes) == rowCount && rowCount > 1 {
		stack = planes
	}
	return selected, stack, nil
}

var errTileCompressed = errors.New("it has tile-compressed HDUs, which are not read: unpack it with funpack, " +
	"or choose another HDU with the extension option")

func (h *hdu) isTileCompressed() bool {
	return h.keywords["ZIMAGE"] == "T" || h.keywords["ZTABLE"] == "T"
}

func (h *hdu) openArray() (a *array, err error) {
	switch {
	case h.isTileCompressed():
		return nil, errTileCompressed
	case h.isTable():
		a, err = h.openTable()
	default:
		a, err = h.openImage()
	}
	if err != nil {
		return nil, newDamagedError(fmt.Sprintf("HDU %d: %v", h.index, err))
	}
	a.stream = io.LimitReader(h.data, int64(a.rowCount)*int64(a.rowBytes))
	return a, nil
}

func (h *hdu) openImage() (*array, error) {
	d, err := h.applyScaling(fitsImageTypes[h.keywords["BITPIX"]], "BSCALE", "BZERO", "BLANK")
	name := h.keywords["EXTNAME"]
	if name == "" && h.index > 0 {
		name = fmt.Sprint("hdu", h.index)
	}
	return newPlainArray(name, d, h.shape), err
}

// stackImages joins HDUs that each hold one image.
func stackImages(hdus []*hdu) (*array, error) {
	var first *array
	var streams []io.Reader
	for _, h := range hdus {
		a, err := h.openArray()
		if err != nil {
			return nil, err
		}
		if first == nil {
			first = a
		}
		if !slices.Equal(h.shape, hdus[0].shape) || a.fields[0].dtype != first.fields[0].dtype {
			return nil, fmt.Errorf("the images in HDUs %d and %d differ in shape, type or scaling: save them as one array, "+
				"or choose an HDU with the extension option", hdus[0].index, h.index)
		}
		streams = append(streams, a.stream)
	}
	stack := newPlainArray("", first.fields[0].dtype, append([]int{len(hdus)}, hdus[0].shape...))
	stack.stream = io.MultiReader(streams...)
	return stack, nil
}

// applyScaling completes the stored type d from the keywords for its scale, zero point and null.
func (h *hdu) applyScaling(d dtype, scaleKeyword, zeroKeyword, nullKeyword string) (_ dtype, err error) {
	d.isBigEndian = true
	if !d.isNumeric() {
		return d, nil
	}
	if d.scale, err = h.getFloat(scaleKeyword, 1); err != nil {
		return d, err
	}
	if d.zero, err = h.getFloat(zeroKeyword, 0); err != nil {
		return d, err
	}
	d.isScaled = d.scale != 1 || d.zero != 0
	if d.kind == elementFloat {
		return d, nil
	}
	d.null, err = strconv.ParseInt(h.keywords[nullKeyword], 10, 64)
	d.hasNull = err == nil
	signBit := uint64(1) << (8*d.size - 1)
	isUnsigned := d.kind == elementSigned && d.zero == float64(signBit)
	isSignedByte := d.kind == elementUnsigned && d.zero == -float64(signBit)
	if d.scale != 1 || !isUnsigned && !isSignedByte {
		return d, nil
	}
	d.isScaled = false
	d.flipsSign = true
	// The standard gives the null as it is stored. astropy gives the physical value: its default fill value, truncated.
	const astropyFillValue = 999999
	isPhysicalNull := uint64(d.null) == astropyFillValue&(2*signBit-1) ||
		isUnsigned && d.null > 0 && uint64(d.null) >= signBit
	offset := int64(signBit)
	if d.kind = elementUnsigned; isSignedByte {
		d.kind = elementSigned
		offset = -offset
	}
	if !isPhysicalNull {
		d.null += offset
	}
	return d, nil
}

// fitsColumnTypes are the element types by the letter of a binary table's TFORM.
var fitsColumnTypes = map[string]struct {
	dtype       dtype
	description string // of a type that is not read
}{
	"L": {dtype: dtype{kind: elementLogical, size: 1}},
	"A": {dtype: dtype{kind: elementBytes, size: 1}},
	"B": {dtype: fitsImageTypes["8"]},
	"I": {dtype: fitsImageTypes["16"]},
	"J": {dtype: fitsImageTypes["32"]},
	"K": {dtype: fitsImageTypes["64"]},
	"E": {dtype: fitsImageTypes["-32"]},
	"D": {dtype: fitsImageTypes["-64"]},
	"X": {dtype{kind: elementBoolean, size: 1}, "bit arrays"},
	"C": {dtype{size: 8}, "complex numbers"},
	"M": {dtype{size: 16}, "complex numbers"},
	"P": {dtype{size: 8}, "variable-length arrays"},
	"Q": {dtype{size: 16}, "variable-length arrays"},
}

// columnFormatPattern matches a TFORM: a repeat count, a type letter and, in an ASCII table, a width.
var columnFormatPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{0,9})([A-Z])(\d{0,9})`)
})

func (h *hdu) openTable() (*array, error) {
	a := &array{name: h.getName(), rowCount: h.shape[0], rowBytes: h.shape[1]}
	columnCount, err := h.getCount("TFIELDS", fitsMaxIndex)
	if err != nil {
		return nil, err
	}
	usedBytes := 0
	for number := 1; number <= columnCount; number++ {
		suffix := strconv.Itoa(number)
		format := columnFormatPattern().FindStringSubmatch(strings.ToUpper(h.keywords["TFORM"+suffix]))
		if format == nil {
			return nil, fmt.Errorf("TFORM%s is %s", suffix, quote(h.keywords["TFORM"+suffix]))
		}
		field := arrayField{name: h.keywords["TTYPE"+suffix], offset: usedBytes}
		if field.name == "" {
			field.name = makeDefaultName(number - 1)
		}
		parseField := h.parseBinaryField
		if h.keywords["XTENSION"] == "TABLE" {
			parseField = h.parseASCIIField
		}
		fieldBytes, err := parseField(&field, suffix, format)
		if err != nil {
			return nil, err
		}
		if usedBytes += fieldBytes; max(usedBytes, field.offset+fieldBytes) > a.rowBytes {
			return nil, fmt.Errorf("column %d ends beyond the row's %d bytes", number, a.rowBytes)
		}
		a.fields = append(a.fields, field)
	}
	return a, nil
}

// parseBinaryField completes a field of a binary table from the submatches of its TFORM, and returns its size.
func (h *hdu) parseBinaryField(field *arrayField, suffix string, format []string) (fieldBytes int, err error) {
	const bitsPerByte = 8
	letter := format[2]
	columnType, ok := fitsColumnTypes[letter]
	if !ok {
		return 0, fmt.Errorf("TFORM%s is %s", suffix, quote(format[0]))
	}
	repeat := 1
	if format[1] != "" {
		repeat = parseDigits(format[1])
	}
	if columnType.description != "" && (letter != "X" || repeat != 1) {
		field.problem = describeUnreadableType(columnType.description)
	}
	if letter == "X" {
		repeat = (repeat + bitsPerByte - 1) / bitsPerByte
	}
	field.dtype, err = h.applyScaling(columnType.dtype, "TSCAL"+suffix, "TZERO"+suffix, "TNULL"+suffix)
	if letter == "A" && repeat > 0 {
		field.dtype.size = repeat
		return repeat, err
	}
	field.shape = []int{repeat}
	shape, shapeErr := parseShape(strings.Trim(h.keywords["TDIM"+suffix], "() "))
	if shapeErr == nil && len(shape) > 1 && countElements(shape) == float64(repeat) {
		slices.Reverse(shape)
		field.shape = shape
	}
	return repeat * field.dtype.size, err
}

// parseASCIIField is like parseBinaryField, for an ASCII table.
func (h *hdu) parseASCIIField(field *arrayField, suffix string, format []string) (fieldBytes int, err error) {
	start, err := h.getCount("TBCOL"+suffix, math.MaxInt32)
	width := parseDigits(format[3])
	if err != nil || start == 0 || width == 0 {
		return 0, fmt.Errorf("column %s has no valid position and width", suffix)
	}
	field.offset = start - 1
	field.dtype = dtype{kind: elementField, size: width, nullText: h.keywords["TNULL"+suffix]}
	scaling, err := h.applyScaling(dtype{kind: elementFloat}, "TSCAL"+suffix, "TZERO"+suffix, "")
	if scaling.isScaled {
		field.problem = describeUnreadableType("scaled numbers in an ASCII table")
	}
	return width, err
}
