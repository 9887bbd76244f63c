package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"time"
	"unicode/utf8"

	"github.com/gomlx/compute/dtypes/float16"
)

// elementKind is the encoding of a fixed-size value in a NumPy or FITS file.
type elementKind uint8

const (
	elementSigned elementKind = iota
	elementUnsigned
	elementFloat
	elementBoolean // 0 or 1
	elementLogical // T, F or, for a null, 0
	elementBytes   // text, padded with NULs or spaces
	elementRunes   // UTF-32, padded with NULs
	elementField   // the text of any value, in a FITS ASCII table
	elementTime    // ticks since 1970
)

const runeBytes = 4

// dtype describes how an array's elements are stored.
type dtype struct {
	kind        elementKind
	size        int // in bytes
	isBigEndian bool
	tick        time.Duration // of elementTime

	flipsSign   bool // FITS stores unsigned integers, and signed bytes, with the top bit inverted
	isScaled    bool // the value is zero + scale × the stored number
	scale, zero float64
	hasNull     bool
	null        int64  // the integer that stands for a null, before scaling
	nullText    string // likewise, of elementField
}

func (d *dtype) isNumeric() bool { return d.kind <= elementBoolean }

func (d *dtype) getColumnType() columnType {
	switch {
	case d.kind == elementField:
		return columnType{storage: storageUntyped}
	case d.kind == elementBytes || d.kind == elementRunes:
		return columnType{storage: storageString}
	case d.kind == elementBoolean || d.kind == elementLogical:
		return columnType{storage: storageBoolean}
	case d.kind == elementTime && d.tick == day:
		return columnType{storage: storageDate, tick: day}
	case d.kind == elementTime:
		return columnType{storage: storageTimestamp, tick: d.tick}
	case d.isScaled || d.kind == elementFloat && d.size == 8:
		return columnType{storage: storageFloat64}
	case d.kind == elementFloat:
		return columnType{storage: storageFloat32}
	case d.kind == elementUnsigned && d.size == 8:
		return columnType{storage: storageUint64}
	}
	return columnType{storage: storageInt64}
}

// decodeBits returns the element at the start of data, with its sign extended if it is a signed integer.
func (d *dtype) decodeBits(data []byte) uint64 {
	var value uint64
	switch d.size {
	case 1:
		value = uint64(data[0])
	case 2:
		value = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		value = uint64(binary.LittleEndian.Uint32(data))
	default:
		value = binary.LittleEndian.Uint64(data)
	}
	unusedBits := 64 - 8*d.size
	if d.isBigEndian {
		value = bits.ReverseBytes64(value) >> unusedBits
	}
	if d.flipsSign {
		value ^= 1 << (8*d.size - 1)
	}
	if d.kind == elementSigned {
		return uint64(int64(value<<unusedBits) >> unusedBits)
	}
	return value
}

// decodeFloat returns the numeric element at the start of data, and NaN for a null.
func (d *dtype) decodeFloat(data []byte) (value float64) {
	switch stored := d.decodeBits(data); {
	case d.hasNull && int64(stored) == d.null:
		return math.NaN()
	case d.kind == elementSigned:
		value = float64(int64(stored))
	case d.kind != elementFloat:
		value = float64(stored)
	case d.size == 2:
		value = float16.FromBits(uint16(stored)).Float64()
	case d.size == 4:
		value = float64(math.Float32frombits(uint32(stored)))
	default:
		value = math.Float64frombits(stored)
	}
	if d.isScaled {
		return d.zero + float64(d.scale*value) // The conversion prevents a fused operation, whose rounding differs.
	}
	return value
}

// appendElement appends the element at the start of data to a builder of d's column type.
func (d *dtype) appendElement(b *columnBuilder, data []byte) {
	switch b.template.storage {
	case storageFloat64:
		b.appendFloat(d.decodeFloat(data))
	case storageFloat32:
		b.appendFloat(widenFloat32(float32(d.decodeFloat(data))))
	case storageBoolean:
		if d.kind == elementLogical && data[0] != 'T' && data[0] != 'F' {
			b.appendNull()
		} else {
			b.appendBoolean(data[0] != 0 && (d.kind == elementBoolean || data[0] == 'T'))
		}
	case storageString, storageUntyped:
		b.text = d.appendText(b.text, data[:d.size])
		b.endField()
	default:
		if stored := int64(d.decodeBits(data)); d.hasNull && stored == d.null {
			b.appendNull()
		} else {
			b.appendInteger(stored)
		}
	}
}

func (d *dtype) appendText(text, data []byte) []byte {
	if d.kind != elementRunes {
		data, _, _ = bytes.Cut(data, []byte{0})
		if data = bytes.TrimSpace(data); string(data) == d.nullText {
			return text
		}
		return appendValidUTF8(text, data)
	}
	codePoint := dtype{kind: elementUnsigned, size: runeBytes, isBigEndian: d.isBigEndian}
	for i := 0; i < len(data) && codePoint.decodeBits(data[i:]) != 0; i += runeBytes {
		text = utf8.AppendRune(text, rune(codePoint.decodeBits(data[i:])))
	}
	return text
}

func appendValidUTF8(text, data []byte) []byte {
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	return append(text, data...)
}
