package valuecodec

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"unsafe"
)

var errCorrupt = errors.New("the saved data is truncated or corrupt")

// object is a block or a map. It is allocated when first referred to, so that only reachable objects need their types.
type object struct {
	objectRecord
	block    region
	mapValue reflect.Value
}

type decoder struct {
	header   header
	data     []byte
	registry *registry
	layouts  layoutCache

	candidateTypes map[string][]reflect.Type
	resolvedTypes  map[uint64]reflect.Type
	objects        []object
	pending        []*object
	// unread is the rest of the payload that is being decoded.
	unread []byte
}

// decodeError carries an error from deep in the recursion to Decode.
type decodeError struct{ err error }

// Decode restores variables from the data that [Group.Encode] wrote. They may be any subset of the group's, must have
// the types with which they were saved, and must be zero. If Decode fails, they are zero again.
// It detects truncation, but data must come from a trusted source.
func Decode(data []byte, variables []Variable) (err error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case decodeError:
			err = recovered.err
			for _, variable := range variables {
				reflect.ValueOf(variable.Pointer).Elem().SetZero()
			}
		default:
			panic(recovered)
		}
	}()
	d := &decoder{
		data:           data,
		registry:       snapshotRegistry(),
		layouts:        layoutCache{},
		candidateTypes: map[string][]reflect.Type{},
		resolvedTypes:  map[uint64]reflect.Type{},
	}
	d.readTables()
	d.indexTypes(variables)
	for _, variable := range variables {
		d.bindVariable(variable)
	}
	for len(d.pending) > 0 {
		next := d.pending[len(d.pending)-1]
		d.pending = d.pending[:len(d.pending)-1]
		d.unread = d.data[next.offset:]
		if next.mapValue.IsValid() {
			d.decodeMap(next)
		} else {
			d.decodeRegion(next.block)
		}
	}
	return nil
}

func failf(format string, args ...any) { panic(decodeError{fmt.Errorf(format, args...)}) }

func requireIntact(condition bool) {
	if !condition {
		panic(decodeError{errCorrupt})
	}
}

func (d *decoder) readTables() {
	requireIntact(len(d.data) >= footerSize)
	headerEnd := uint64(len(d.data) - footerSize)
	headerOffset := binary.LittleEndian.Uint64(d.data[headerEnd:])
	requireIntact(headerOffset < headerEnd && json.Unmarshal(d.data[headerOffset:headerEnd], &d.header) == nil)
	if d.header.Version != formatVersion {
		failf("the saved data has format version %d, expected %d", d.header.Version, formatVersion)
	}
	requireIntact(d.header.ObjectsOffset <= headerOffset)
	for d.unread = d.data[d.header.ObjectsOffset:headerOffset]; len(d.unread) > 0; {
		record := objectRecord{typeIndex: d.readUint(), count: d.readUint(), offset: d.readUint()}
		requireIntact(record.offset <= d.header.ObjectsOffset)
		d.objects = append(d.objects, object{objectRecord: record})
	}
}

func (d *decoder) indexTypes(variables []Variable) {
	types := typeSet{}
	types.add(d.registry.types...)
	for _, variable := range variables {
		types.add(reflect.TypeOf(variable.Pointer))
	}
	for t := range types {
		d.candidateTypes[formatType(t)] = append(d.candidateTypes[formatType(t)], t)
	}
}

// bindVariable makes the variable's own memory the destination of its block, so that pointers to it are preserved.
func (d *decoder) bindVariable(variable Variable) {
	record, found := d.header.Variables[variable.Name]
	if !found {
		failf("the saved data has no variable %s", variable.Name)
	}
	actualType := reflect.TypeOf(variable.Pointer).Elem()
	if savedType := d.resolveType(uint64(record.Type)); savedType != actualType {
		failf("it was saved with type %v, and now has type %v", savedType, actualType)
	}
	if actualType.Size() > 0 {
		target := d.getObject(uint64(record.Object))
		// The block may have another type with the same layout, such as that of a struct's only field.
		target.block = newRegion(getVariableRegion(variable).address, d.resolveType(target.typeIndex), int(target.count))
		requireIntact(target.block.size() == actualType.Size())
		d.pending = append(d.pending, target)
	}
}

func (d *decoder) resolveType(index uint64) reflect.Type {
	if d.resolvedTypes[index] == nil {
		requireIntact(index < uint64(len(d.header.Types)))
		d.resolvedTypes[index] = d.findType(d.header.Types[index])
	}
	return d.resolvedTypes[index]
}

func (d *decoder) findType(record typeRecord) reflect.Type {
	if len(record.Components) > 0 {
		first := d.resolveType(uint64(record.Components[0]))
		switch record.Kind {
		case reflect.Array:
			return reflect.ArrayOf(record.ArrayLength, first)
		case reflect.Map:
			return reflect.MapOf(first, d.resolveType(uint64(record.Components[1])))
		case reflect.Slice:
			return reflect.SliceOf(first)
		default:
			return reflect.PointerTo(first)
		}
	}
	for _, candidate := range d.candidateTypes[record.Name] {
		if computeFingerprint(candidate) == record.Fingerprint {
			return candidate
		}
	}
	failf("its type %s has changed or no longer exists", record.Name)
	return nil
}

func (d *decoder) getObject(index uint64) *object {
	requireIntact(index < uint64(len(d.objects)))
	return &d.objects[index]
}

func (d *decoder) readBytes(count uint64) []byte {
	requireIntact(count <= uint64(len(d.unread)))
	data := d.unread[:count]
	d.unread = d.unread[count:]
	return data
}

func (d *decoder) readUint() uint64 {
	value, size := binary.Uvarint(d.unread)
	requireIntact(size > 0)
	d.unread = d.unread[size:]
	return value
}

func (d *decoder) readString() string { return string(d.readBytes(d.readUint())) }

func (d *decoder) decodeRegion(r region) {
	if d.layouts.get(r.elementType).isFlat {
		copy(unsafe.Slice((*byte)(r.address), r.size()), d.readBytes(uint64(r.size())))
		return
	}
	for index := range r.count {
		d.decodeValue(r.elementType, r.element(index))
	}
}

func (d *decoder) decodeMap(target *object) {
	mapType := target.mapValue.Type()
	key, element := reflect.New(mapType.Key()), reflect.New(mapType.Elem())
	for range target.count {
		for _, pointer := range [...]reflect.Value{key, element} {
			pointer.Elem().SetZero()
			d.decodeValue(pointer.Type().Elem(), pointer.UnsafePointer())
		}
		target.mapValue.SetMapIndex(key.Elem(), element.Elem())
	}
}

// decodeValue fills the zero value at address.
func (d *decoder) decodeValue(t reflect.Type, address unsafe.Pointer) {
	switch layout := d.layouts.get(t); {
	case layout.resource != "":
	case layout.isFlat, t.Kind() == reflect.Array:
		d.decodeRegion(newRegion(address, t, 1))
	case t.Kind() == reflect.String:
		*(*string)(address) = d.readString()
	case t.Kind() == reflect.Struct:
		for _, field := range layout.fields {
			d.decodeValue(field.Type, unsafe.Add(address, field.Offset))
		}
	default:
		if value := d.decodeReference(t); value.IsValid() {
			valueAt(t, address).Set(value.Convert(t))
		}
	}
}

// decodeReference returns a function, interface, map, pointer or slice that converts to t. It is invalid for nil.
func (d *decoder) decodeReference(t reflect.Type) reflect.Value {
	switch tag := d.readUint(); {
	case tag == tagNil:
		return reflect.Value{}
	case tag == tagSymbol:
		name := d.readString()
		symbol, found := d.registry.symbols[name]
		if !found || !symbol.CanConvert(t) {
			failf("it refers to %s, whose type has changed or which no longer exists", name)
		}
		return symbol
	case tag == tagDynamic:
		pointer := reflect.New(d.resolveType(d.readUint()))
		if !pointer.Elem().Type().Implements(t) {
			failf("its type %v no longer implements %v", pointer.Elem().Type(), t)
		}
		d.decodeValue(pointer.Elem().Type(), pointer.UnsafePointer())
		return pointer.Elem()
	case t.Kind() == reflect.Map:
		target := d.getObject(d.readUint())
		if !target.mapValue.IsValid() {
			target.mapValue = reflect.MakeMapWithSize(t, int(target.count))
			d.pending = append(d.pending, target)
		}
		return target.mapValue
	case t.Kind() == reflect.Pointer:
		return reflect.NewAt(t.Elem(), d.decodeAddress(tag))
	default:
		address := d.decodeAddress(tag)
		length, capacity := d.readUint(), d.readUint()
		return reflect.SliceAt(t.Elem(), address, int(capacity)).Slice(0, int(length))
	}
}

func (d *decoder) decodeAddress(tag uint64) unsafe.Pointer {
	if tag == tagEmpty {
		return unsafe.Pointer(new(struct{}))
	}
	target := d.getObject(d.readUint())
	if target.block.address == nil {
		elementType, count := d.resolveType(target.typeIndex), int(target.count)
		memory := reflect.MakeSlice(reflect.SliceOf(elementType), count, count)
		target.block = newRegion(memory.UnsafePointer(), elementType, count)
		d.pending = append(d.pending, target)
	}
	offset := d.readUint()
	requireIntact(offset < uint64(target.block.size()))
	return unsafe.Add(target.block.address, offset)
}
