package table

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// rowGroupBytes is the approximate uncompressed size of a row group, which is buffered in memory.
const rowGroupBytes = 32 << 20

// parquetEncoder writes Parquet. The schema must precede the rows, but the type of a text file's column is known only
// after its last row, so chunks with such columns are first spooled to a temporary file.
type parquetEncoder struct {
	out       io.Writer
	columns   []*Column // of the first chunk
	inferrers []typeInferrer

	spool        *os.File
	spoolBuffer  *bufio.Writer
	spoolEncoder *gob.Encoder

	writer        *parquet.GenericWriter[any]
	types         []columnType
	values        []parquet.Value
	bufferedBytes int
}

// spooledColumn holds a column's rows in a form that gob encodes.
type spooledColumn struct {
	Classes  []fieldClass
	Values   []float64
	Integers []int64
	Text     string
	Offsets  []uint32
}

// typeInferrer finds the narrowest type that holds every field of an untyped column without loss.
type typeInferrer struct {
	counts         classCounts
	hasNonInteger  bool
	hasNumericCode bool
	hasOtherFlags  bool // booleans other than true and false, which may be labels
}

func (t *typeInferrer) observe(c *Column) {
	for row, class := range c.classes {
		t.counts[class]++
		switch class {
		case classNumber, classFormattedNumber:
			text := strings.TrimSpace(c.Text(row))
			if !t.hasNonInteger {
				_, err := strconv.ParseInt(text, 10, 64)
				t.hasNonInteger = err != nil
			}
			if isNumericCode(text, c.values[row]) && isDigits(text) {
				t.hasNumericCode = true
				t.hasNonInteger = t.hasNonInteger || text[0] == '0'
			}
		case classBoolean:
			t.hasOtherFlags = t.hasOtherFlags || !isTrueOrFalse(strings.TrimSpace(c.Text(row)))
		}
	}
}

func (t *typeInferrer) inferType() columnType {
	presentCount := t.counts.countPresent()
	isNumeric := t.counts[classNumber]+t.counts[classFormattedNumber] == presentCount
	switch {
	case presentCount == 0:
	case isNumeric && !t.hasNonInteger:
		return columnType{storage: storageInt64}
	case isNumeric && !t.hasNumericCode:
		return columnType{storage: storageFloat64}
	case t.counts[classBoolean] == presentCount && !t.hasOtherFlags:
		return columnType{storage: storageBoolean}
	case t.counts[classTime] == presentCount:
		return columnType{storage: storageTimestamp, tick: time.Microsecond}
	}
	return columnType{storage: storageString}
}

func (e *parquetEncoder) encodeChunk(t *Table) error {
	if e.columns == nil {
		if err := e.start(t.Columns); err != nil {
			return err
		}
	}
	if e.spool == nil {
		return e.writeColumns(t.Columns)
	}
	spooled := make([]spooledColumn, len(t.Columns))
	for i, c := range t.Columns {
		if c.storage == storageUntyped {
			e.inferrers[i].observe(c)
		}
		spooled[i] = spooledColumn{c.classes, c.values, c.integers, c.text, c.offsets}
	}
	return e.spoolEncoder.Encode(spooled)
}

func (e *parquetEncoder) start(columns []*Column) (err error) {
	e.columns = columns
	e.inferrers = make([]typeInferrer, len(columns))
	if !slices.ContainsFunc(columns, func(c *Column) bool { return c.storage == storageUntyped }) {
		e.createWriter()
		return nil
	}
	if e.spool, err = createAnonymousFile(); err != nil {
		return err
	}
	e.spoolBuffer = bufio.NewWriterSize(e.spool, streamBufferBytes)
	e.spoolEncoder = gob.NewEncoder(e.spoolBuffer)
	return nil
}

func (e *parquetEncoder) releaseSpool() {
	if e.spool != nil {
		_ = e.spool.Close() // Its content is no longer needed.
	}
}

func (e *parquetEncoder) finish() error {
	if e.spool != nil {
		e.createWriter()
		if err := e.replaySpool(); err != nil {
			return err
		}
	}
	return e.writer.Close()
}

func (e *parquetEncoder) replaySpool() error {
	if err := e.spoolBuffer.Flush(); err != nil {
		return err
	}
	if _, err := e.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	decoder := gob.NewDecoder(bufio.NewReaderSize(e.spool, streamBufferBytes))
	var spooled []spooledColumn
	for {
		if err := decoder.Decode(&spooled); isEnd(err) {
			return nil
		} else if err != nil {
			return err
		}
		columns := make([]*Column, len(spooled))
		for i, s := range spooled {
			columns[i] = &Column{
				columnType: e.columns[i].columnType,
				classes:    s.Classes, values: s.Values, integers: s.Integers, text: s.Text, offsets: s.Offsets,
			}
		}
		if err := e.writeColumns(columns); err != nil {
			return err
		}
	}
}

// orderedGroup is a parquet.Group whose fields keep their order; a plain one sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (e *parquetEncoder) createWriter() {
	root := orderedGroup{Group: parquet.Group{}}
	unnamedCount := 0
	for i, column := range e.columns {
		t := column.columnType
		if t.storage == storageUntyped {
			t = e.inferrers[i].inferType()
		}
		if t.storage == storageTimestamp && t.tick > time.Millisecond {
			t.tick = time.Millisecond // Parquet's coarsest unit
		}
		e.types = append(e.types, t)
		name := column.Name
		if column.Unnamed {
			name = fmt.Sprint(pandasIndexPrefix, unnamedCount, "__")
			unnamedCount++
		}
		if root.Group[name] != nil { // A text file may repeat a name; Parquet may not.
			name = fmt.Sprint(name, "_", makeDefaultName(i))
		}
		root.Group[name] = parquet.Optional(makeParquetNode(t))
		root.fields = append(root.fields, parquet.Group{name: root.Group[name]}.Fields()[0])
	}
	e.writer = parquet.NewGenericWriter[any](e.out, parquet.NewSchema("table", root),
		parquet.Compression(&parquet.Snappy))
}

func makeParquetNode(t columnType) parquet.Node {
	unit := map[time.Duration]parquet.TimeUnit{
		time.Millisecond: parquet.Millisecond, time.Microsecond: parquet.Microsecond, time.Nanosecond: parquet.Nanosecond,
	}[t.tick]
	switch t.storage {
	case storageFloat64:
		return parquet.Leaf(parquet.DoubleType)
	case storageFloat32:
		return parquet.Leaf(parquet.FloatType)
	case storageInt64:
		return parquet.Int(64)
	case storageUint64:
		return parquet.Uint(64)
	case storageBoolean:
		return parquet.Leaf(parquet.BooleanType)
	case storageDate:
		return parquet.Date()
	case storageTimestamp:
		return parquet.TimestampAdjusted(unit, t.isUTC)
	case storageTimeOfDay:
		return parquet.TimeAdjusted(unit, false)
	}
	return parquet.Encoded(parquet.String(), &parquet.Plain)
}

func (e *parquetEncoder) writeColumns(columns []*Column) error {
	for i, column := range columns {
		e.values = e.values[:0]
		for row := range column.classes {
			if value := makeParquetValue(column, row, e.types[i]); value.IsNull() {
				e.values = append(e.values, value.Level(0, 0, i))
			} else {
				e.values = append(e.values, value.Level(0, 1, i))
			}
		}
		if _, err := e.writer.ColumnWriters()[i].WriteRowValues(e.values); err != nil {
			return err
		}
		e.bufferedBytes += valueBytes * len(e.values)
		if e.types[i].storage == storageString {
			e.bufferedBytes += len(column.text)
		}
	}
	if e.bufferedBytes < rowGroupBytes {
		return nil
	}
	e.bufferedBytes = 0
	return e.writer.Flush()
}

// makeParquetValue converts a row's field to the output type t.
func makeParquetValue(c *Column, row int, t columnType) parquet.Value {
	class := c.classes[row]
	if class == classNull || class.isMissing() && c.storage == storageUntyped && t.storage != storageString {
		return parquet.NullValue()
	}
	switch value := c.values[row]; {
	case t.storage == storageString:
		return parquet.ByteArrayValue([]byte(c.Text(row)))
	case t.storage == storageFloat64:
		return parquet.DoubleValue(value)
	case t.storage == storageFloat32:
		return parquet.FloatValue(float32(value))
	case t.storage == storageBoolean:
		return parquet.BooleanValue(value != 0)
	case c.storage == storageUntyped && t.storage == storageTimestamp:
		return parquet.Int64Value(convertToMicroseconds(value))
	case c.storage == storageUntyped:
		integer, _ := strconv.ParseInt(strings.TrimSpace(c.Text(row)), 10, 64) // The inferrer has validated it.
		return parquet.Int64Value(integer)
	case t.storage == storageDate || t.storage == storageTimeOfDay && t.tick == time.Millisecond:
		return parquet.Int32Value(int32(c.integers[row]))
	case t.storage == storageTimestamp:
		return parquet.Int64Value(c.integers[row] * int64(c.tick/t.tick))
	}
	return parquet.Int64Value(c.integers[row])
}
