package table

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

const (
	// maxElementRank is the rank of one image with channels.
	maxElementRank = 3
	// maxArrayRowBytes bounds one row of an array: the largest image in float64.
	maxArrayRowBytes = 8 * MaxImageValues
	defaultImageName = "images"
)

// array is a sequence of fixed-size rows: a NumPy array, a FITS table or a stack of FITS images.
type array struct {
	name     string
	rowCount int
	rowBytes int
	fields   []arrayField
	stream   io.Reader   // the rows, in C order
	fortran  io.ReaderAt // or the values of the only field, in Fortran order
	block    []byte
}

// arrayField is a scalar, a vector or an image within each row of an array.
type arrayField struct {
	name    string
	dtype   dtype
	shape   []int
	offset  int    // in the row
	problem string // why it cannot be read

	isChannelsLast bool
	firstColumn    int
	columnCount    int
}

// newPlainArray returns an array whose first axis is the rows. The caller has checked shape against the file's size.
func newPlainArray(name string, d dtype, shape []int) *array {
	return &array{
		name:     name,
		rowCount: shape[0],
		rowBytes: d.size * multiplySizes(shape[1:]),
		fields:   []arrayField{{name: name, dtype: d, shape: shape[1:]}},
	}
}

// arrayReader reads arrays side by side.
type arrayReader struct {
	arrays   []*array
	rowCount int
	rowsRead int
}

// joinArrays makes one table of the arrays that have rowCount rows. The others are unreadable columns.
func joinArrays(arrays []*array, rowCount int, options *Options) (source, error) {
	r := &arrayReader{rowCount: rowCount}
	if r.rowCount == 0 {
		return source{}, errNoRows
	}
	s := source{rows: r, rowCount: int64(r.rowCount)}
	for _, a := range arrays {
		if a.rowCount != r.rowCount {
			s.columns = append(s.columns, newUnreadableColumn(cmp.Or(a.name, defaultImageName), fmt.Sprintf(
				"has %d rows, but the table has %d: save arrays with one row for each example", a.rowCount, r.rowCount)))
			continue
		}
		r.arrays = append(r.arrays, a)
		for i := range a.fields {
			field := &a.fields[i]
			if a.rowBytes > maxArrayRowBytes && len(a.fields) > 1 {
				return source{}, fmt.Errorf("a row of %s has %d bytes, and the limit is %d: keep fewer columns",
					quote(a.name), a.rowBytes, maxArrayRowBytes)
			}
			// Vectors leave room for the scalar fields that follow them.
			columns := field.makeColumns(options.Channels, MaxColumns-len(s.columns)-(len(a.fields)-i-1))
			field.firstColumn, field.columnCount = len(s.columns), len(columns)
			s.columns = append(s.columns, columns...)
		}
	}
	return s, checkColumnCount(len(s.columns))
}

// makeColumns returns the field's columns: at most maxCount for a vector, and otherwise one.
func (f *arrayField) makeColumns(channels string, maxCount int) []Column {
	valueCount := multiplySizes(f.shape)
	switch {
	case f.problem != "":
	case valueCount == 0:
		f.problem = "has no values: name another column"
	case len(f.shape) > maxElementRank:
		f.problem = fmt.Sprintf("has the shape %v in each row: give at most three axes for each row", f.shape)
	case len(f.shape) > 1 && !f.dtype.isNumeric():
		f.problem = fmt.Sprintf("has the shape %v in each row, but no numbers: images must be numbers", f.shape)
	case len(f.shape) > 1 && valueCount > MaxImageValues:
		f.problem = fmt.Sprintf("has %d values in each image, and the limit is %d: crop or bin the images",
			valueCount, MaxImageValues)
	case len(f.shape) > 1:
		return []Column{f.makeImageColumn(channels)}
	case valueCount > max(maxCount, 1) || valueCount*f.dtype.size > maxArrayRowBytes:
		f.problem = fmt.Sprintf("has %d values in each row, and the limit is %d columns in all: keep fewer, "+
			"or give images as an array of rank 3 or 4", valueCount, MaxColumns)
	}
	if f.problem != "" {
		return []Column{newUnreadableColumn(cmp.Or(f.name, makeDefaultName(0)), f.problem)}
	}
	columns := make([]Column, valueCount)
	for j := range columns {
		columns[j] = Column{Name: f.name, columnType: f.dtype.getColumnType()}
		if f.name == "" {
			columns[j].Name = makeDefaultName(j)
		} else if valueCount > 1 {
			columns[j].Name = fmt.Sprintf("%s_%d", f.name, j+1)
		}
	}
	return columns
}

func (f *arrayField) makeImageColumn(channels string) Column {
	column := newColumn(cmp.Or(f.name, defaultImageName), storageImage)
	switch shape := f.shape; {
	case len(shape) == 2:
		column.Shape = []int{1, shape[0], shape[1]}
	case channels == "first" || channels == "" && shape[0] < min(shape[1], shape[2]):
		column.Shape = shape
	case channels == "last" || shape[2] < min(shape[0], shape[1]):
		column.Shape = []int{shape[2], shape[0], shape[1]}
		f.isChannelsLast = true
	default:
		column.Shape = shape
		column.problem = fmt.Sprintf(
			"has images of shape %v, which may be [C, H, W] or [H, W, C]: set the channels option to first or last", shape)
	}
	return column
}

// isRead reports whether any of the field's values are needed.
func (f *arrayField) isRead(b *batch) bool {
	return f.problem == "" && slices.ContainsFunc(b.builders[f.firstColumn:][:f.columnCount],
		func(builder *columnBuilder) bool { return builder != nil })
}

func (r *arrayReader) readRows(b *batch, maxRows int) error {
	r.arrays = slices.DeleteFunc(r.arrays, func(a *array) bool {
		a.fields = slices.DeleteFunc(a.fields, func(f arrayField) bool { return !f.isRead(b) })
		return len(a.fields) == 0
	})
	count := min(maxRows, r.rowCount-r.rowsRead)
	for _, a := range r.arrays {
		count = min(count, max(chunkBytes/a.rowBytes, 1))
	}
	for _, a := range r.arrays {
		if err := a.readBlock(r.rowsRead, count); err != nil {
			return newDamagedError(err)
		}
		for i := range a.fields {
			a.decodeField(&a.fields[i], b, count)
		}
	}
	b.rowCount += count
	if r.rowsRead += count; r.rowsRead == r.rowCount {
		return io.EOF
	}
	return nil
}

// readBlock reads count rows from firstRow on into a.block, keeping their memory order.
func (a *array) readBlock(firstRow, count int) error {
	a.block = slices.Grow(a.block[:0], count*a.rowBytes)[:count*a.rowBytes]
	if a.fortran != nil {
		size := a.fields[0].dtype.size
		for j := range a.rowBytes / size {
			offset := (int64(j)*int64(a.rowCount) + int64(firstRow)) * int64(size)
			if _, err := a.fortran.ReadAt(a.block[j*count*size:][:count*size], offset); err != nil {
				return err
			}
		}
		return nil
	}
	if _, err := io.ReadFull(a.stream, a.block); err != nil || firstRow+count < a.rowCount {
		return err
	}
	_, err := io.Copy(io.Discard, a.stream) // An archive verifies its checksum at the end.
	return err
}

// axis is one dimension of a block, with its stride in bytes.
type axis struct{ size, stride int }

// computeAxes returns the axes of a field in a block of count rows, as rows, channels, height and width.
// A vector has only a width.
func (a *array) computeAxes(f *arrayField, count int) [1 + maxElementRank]axis {
	axes := [1 + maxElementRank]axis{{size: count}, {size: 1}, {size: 1}, {size: 1}}
	for i, size := range f.shape {
		axes[len(axes)-len(f.shape)+i].size = size
	}
	stride := f.dtype.size
	for i := range axes {
		if a.fortran == nil {
			i = len(axes) - 1 - i
		}
		axes[i].stride = stride
		stride *= axes[i].size
	}
	if a.fortran == nil {
		axes[0].stride = a.rowBytes
	}
	if f.isChannelsLast {
		return [...]axis{axes[0], axes[3], axes[1], axes[2]}
	}
	return axes
}

func (a *array) decodeField(f *arrayField, b *batch, count int) {
	axes := a.computeAxes(f, count)
	rows, channels, height, width := axes[0], axes[1], axes[2], axes[3]
	data := a.block[f.offset:]
	if len(f.shape) <= 1 {
		for j, builder := range b.builders[f.firstColumn:][:f.columnCount] {
			for i := 0; i < count && builder != nil; i++ {
				f.dtype.appendElement(builder, data[i*rows.stride+j*width.stride:])
			}
		}
		return
	}
	builder := b.builders[f.firstColumn]
	pixels := slices.Grow(builder.pixels, count*multiplySizes(f.shape))
	for i := range count {
		for channel := range channels.size {
			for y := range height.size {
				line := data[i*rows.stride+channel*channels.stride+y*height.stride:]
				for x := range width.size {
					pixels = append(pixels, float32(f.dtype.decodeFloat(line[x*width.stride:])))
				}
			}
		}
	}
	builder.pixels = pixels
}

// countElements returns the product of sizes as a float64, which cannot overflow.
func countElements(sizes []int) float64 {
	product := 1.0
	for _, size := range sizes {
		product *= float64(size)
	}
	return product
}

// describeUnreadableType is the problem of a field whose type is not supported.
func describeUnreadableType(description string) string {
	return "holds " + description + ", which are not read: save them as separate columns of numbers or text"
}
