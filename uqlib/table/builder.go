package table

import (
	"math"
	"slices"
)

// columnBuilder accumulates one column's rows.
type columnBuilder struct {
	template Column // the name, type and notation; the notation persists from chunk to chunk

	classes  []fieldClass
	values   []float64
	integers []int64
	text     []byte
	ends     []uint32
	pixels   []float32
}

// reserve allocates space for rowCount more scalar rows.
func (b *columnBuilder) reserve(rowCount int) {
	if b.template.hasText() {
		b.ends = slices.Grow(b.ends, rowCount)
	} else if b.template.isScalar() {
		b.classes = slices.Grow(b.classes, rowCount)
		b.values = slices.Grow(b.values, rowCount)
	}
}

func (b *columnBuilder) appendText(text string) {
	b.text = append(b.text, text...)
	b.endField()
}

// endField makes one field of the bytes appended to b.text since the previous field.
func (b *columnBuilder) endField() { b.ends = append(b.ends, uint32(len(b.text))) }

func (b *columnBuilder) appendValue(class fieldClass, value float64) {
	b.classes = append(b.classes, class)
	b.values = append(b.values, value)
}

func (b *columnBuilder) appendNull() {
	switch b.template.storage {
	case storageUntyped, storageString:
		b.endField()
		return
	case storageInt64, storageUint64, storageDate, storageTimestamp, storageTimeOfDay:
		b.integers = append(b.integers, 0)
	}
	b.appendValue(classNull, math.NaN())
}

func (b *columnBuilder) appendFloat(value float64) {
	if math.Abs(value) <= math.MaxFloat64 {
		b.appendValue(classNumber, value)
	} else {
		b.appendValue(classPlaceholder, value)
	}
}

// appendInteger appends an integer, the bits of an unsigned one, or a count of ticks, according to the storage type.
func (b *columnBuilder) appendInteger(value int64) {
	b.integers = append(b.integers, value)
	switch b.template.storage {
	case storageUint64:
		b.appendValue(classNumber, float64(uint64(value)))
	case storageDate, storageTimestamp:
		b.appendValue(classTime, convertToSeconds(convertTicks(value, b.template.tick)))
	case storageTimeOfDay:
		b.appendValue(classDuration, convertToSeconds(convertTicks(value, b.template.tick)))
	default:
		b.appendValue(classNumber, float64(value))
	}
}

func (b *columnBuilder) appendBoolean(value bool) {
	if value {
		b.appendValue(classBoolean, 1)
	} else {
		b.appendValue(classBoolean, 0)
	}
}

// countBytes returns the memory that the built column takes.
func (b *columnBuilder) countBytes() int64 {
	const offsetBytes, integerBytes, pixelBytes = 4, 8, 4
	return int64(len(b.text) + (offsetBytes+valueBytes)*len(b.ends) + valueBytes*len(b.values) +
		integerBytes*len(b.integers) + pixelBytes*len(b.pixels))
}

// build returns the accumulated rows, parsing any text, and empties the builder.
func (b *columnBuilder) build(origin *origin, rowCount int) *Column {
	column := new(b.template)
	column.origin = origin
	column.rowCount = rowCount
	column.classes = b.classes
	column.values = b.values
	column.integers = b.integers
	column.pixels = b.pixels
	if column.hasText() {
		column.text = string(b.text)
		column.offsets = append(make([]uint32, 1, len(b.ends)+1), b.ends...)
		column.parseFields()
		b.template.notation = column.notation
	}
	*b = columnBuilder{template: b.template, text: b.text[:0], ends: b.ends[:0]}
	return column
}
