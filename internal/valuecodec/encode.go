package valuecodec

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"time"
	"unsafe"
)

var errModified = errors.New("another goroutine changed it while it was being saved")

type encoder struct {
	*Group
	writer *bufio.Writer // Its first error is reported by Flush.
	offset uint64

	types       []typeRecord
	typeIndices map[reflect.Type]int
	maps        []reflect.Value
	mapIndices  map[unsafe.Pointer]int
	objects     []objectRecord
}

// Encode writes the group's variables for [Decode].
func (g *Group) Encode(w io.Writer) error {
	e := &encoder{
		Group:       g,
		writer:      bufio.NewWriter(w),
		typeIndices: map[reflect.Type]int{},
		mapIndices:  map[unsafe.Pointer]int{},
	}
	for _, block := range g.blocks {
		e.startObject(block.elementType, block.count)
		if err := e.encodeRegion(block); err != nil {
			return err
		}
	}
	for index := 0; index < len(e.maps); index++ { // Encoding a map may append others.
		e.startObject(e.maps[index].Type(), e.maps[index].Len())
		if err := visitMapEntries(e.maps[index], e.encodeValue); err != nil {
			return err
		}
	}
	return e.writeTables()
}

func (e *encoder) writeTables() error {
	fileHeader := header{Version: formatVersion, Variables: map[string]variableRecord{}, ObjectsOffset: e.offset}
	for _, object := range e.objects {
		e.writeUints(object.typeIndex, object.count, object.offset)
	}
	for _, variable := range e.variables {
		pointer := reflect.ValueOf(variable.Pointer)
		fileHeader.Variables[variable.Name] = variableRecord{
			Type:   e.addType(pointer.Type().Elem()),
			Object: findBlock(e.blocks, pointer.UnsafePointer()),
		}
	}
	fileHeader.Types = e.types
	text, err := json.Marshal(fileHeader)
	if err != nil {
		return err
	}
	e.writeBytes(binary.LittleEndian.AppendUint64(text, e.offset))
	return e.writer.Flush()
}

func (e *encoder) startObject(t reflect.Type, count int) {
	e.objects = append(e.objects, objectRecord{typeIndex: uint64(e.addType(t)), count: uint64(count), offset: e.offset})
}

// addType returns the index of t in the table of types.
func (e *encoder) addType(t reflect.Type) int {
	if index, found := e.typeIndices[t]; found {
		return index
	}
	record := typeRecord{Name: formatType(t), Kind: t.Kind()}
	if isComposite(t) {
		for _, component := range listComponents(t) {
			record.Components = append(record.Components, e.addType(component))
		}
		if t.Kind() == reflect.Array {
			record.ArrayLength = t.Len()
		}
	} else {
		record.Fingerprint = computeFingerprint(t)
	}
	e.typeIndices[t] = len(e.types)
	e.types = append(e.types, record)
	return len(e.types) - 1
}

func (e *encoder) writeBytes(data []byte) {
	_, _ = e.writer.Write(data)
	e.offset += uint64(len(data))
}

func (e *encoder) writeUints(values ...uint64) {
	for _, value := range values {
		e.writeBytes(binary.AppendUvarint(e.writer.AvailableBuffer(), value))
	}
}

func (e *encoder) writeString(text string) {
	e.writeUints(uint64(len(text)))
	e.writeBytes(unsafe.Slice(unsafe.StringData(text), len(text)))
}

func (e *encoder) encodeRegion(r region) error {
	if e.env.layouts.get(r.elementType).isFlat {
		e.writeBytes(unsafe.Slice((*byte)(r.address), r.size()))
		return nil
	}
	for index := range r.count {
		if err := e.encodeValue(r.elementType, r.element(index)); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) encodeValue(t reflect.Type, address unsafe.Pointer) error {
	switch layout := e.env.layouts.get(t); {
	case layout.resource != "": // The scanner has checked that it is zero.
	case layout.isFlat, t.Kind() == reflect.Array:
		return e.encodeRegion(newRegion(address, t, 1))
	case t.Kind() == reflect.String:
		e.writeString(*(*string)(address))
	case t.Kind() == reflect.Struct:
		if layout.isTime {
			address = unsafe.Pointer(new((*time.Time)(address).Round(0)))
		}
		for _, field := range layout.fields {
			if err := e.encodeValue(field.Type, unsafe.Add(address, field.Offset)); err != nil {
				return err
			}
		}
	default:
		return e.encodeReference(valueAt(t, address))
	}
	return nil
}

// encodeReference writes a function, interface, map, pointer or slice.
func (e *encoder) encodeReference(value reflect.Value) error {
	switch {
	case value.IsNil():
		e.writeUints(tagNil)
		return nil
	case value.Kind() == reflect.Map:
		e.writeUints(tagObject, uint64(len(e.blocks)+e.addMap(value)))
		return nil
	case value.Kind() == reflect.Slice:
		err := e.encodeAddress(newRegion(value.UnsafePointer(), value.Type().Elem(), value.Cap()))
		e.writeUints(uint64(value.Len()), uint64(value.Cap()))
		return err
	}
	if name, found := e.env.registry.findSymbol(value); found {
		e.writeUints(tagSymbol)
		e.writeString(name)
		return nil
	}
	switch value.Kind() {
	case reflect.Pointer:
		return e.encodeAddress(newRegion(value.UnsafePointer(), value.Type().Elem(), 1))
	case reflect.Interface:
		e.writeUints(tagDynamic, uint64(e.addType(value.Elem().Type())))
		return e.encodeValue(value.Elem().Type(), copyToHeap(value.Elem()))
	}
	return errModified
}

func (e *encoder) addMap(value reflect.Value) int {
	index, found := e.mapIndices[value.UnsafePointer()]
	if !found {
		index = len(e.maps)
		e.mapIndices[value.UnsafePointer()] = index
		e.maps = append(e.maps, valueAt(value.Type(), copyToHeap(value)))
	}
	return index
}

func (e *encoder) encodeAddress(r region) error {
	if r.size() == 0 {
		e.writeUints(tagEmpty)
		return nil
	}
	index := findBlock(e.blocks, r.address)
	if index == len(e.blocks) || r.start() < e.blocks[index].start() || r.end() > e.blocks[index].end() {
		return errModified
	}
	e.writeUints(tagObject, uint64(index), uint64(r.start()-e.blocks[index].start()))
	return nil
}
