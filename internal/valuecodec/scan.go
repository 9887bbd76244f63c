package valuecodec

import (
	"fmt"
	"reflect"
	"unsafe"
)

// UnsupportedError reports the part of a value that cannot be saved.
type UnsupportedError struct {
	// Description is a noun phrase, such as "a channel".
	Description string
	// Field is the innermost struct field that holds the part, as "Type.Field". It is empty if there is none.
	Field string
}

func (e *UnsupportedError) Error() string {
	if e.Field == "" {
		return "it holds " + e.Description
	}
	return fmt.Sprintf("it holds %s, in the field %s", e.Description, e.Field)
}

// SizeError reports a value that is larger than the limit.
type SizeError struct{ MaxBytes int64 }

func (e *SizeError) Error() string {
	return fmt.Sprintf("it is larger than the limit of %d MiB for one variable", e.MaxBytes>>20)
}

// region is the memory of count consecutive values that a variable, pointer or slice refers to.
type region struct {
	address     unsafe.Pointer
	elementType reflect.Type // Never an array, so that a slice of an array has the array's element type.
	count       int
	owner       *scanner
}

func newRegion(address unsafe.Pointer, elementType reflect.Type, count int) region {
	for elementType.Kind() == reflect.Array {
		count *= elementType.Len()
		elementType = elementType.Elem()
	}
	return region{address: address, elementType: elementType, count: count}
}

func (r region) start() uintptr { return uintptr(r.address) }
func (r region) size() uintptr  { return r.elementType.Size() * uintptr(r.count) }
func (r region) end() uintptr   { return r.start() + r.size() }

func (r region) element(index int) unsafe.Pointer {
	return unsafe.Add(r.address, uintptr(index)*r.elementType.Size())
}

// regionEnd is shared by all the slices of one array that keep its capacity.
type regionEnd struct {
	address     uintptr
	elementType reflect.Type
}

// fieldName identifies a struct field in an error message.
type fieldName struct {
	structType reflect.Type
	name       string
}

// pendingScan is a region, or a map if mapValue is valid, whose contents are not yet scanned.
type pendingScan struct {
	region   region
	mapValue reflect.Value
	field    fieldName
}

// scanner finds the memory and the dependencies of one variable. It uses a work list, so that a long linked list does
// not need a deep stack.
type scanner struct {
	*environment
	variable Variable

	regions      []region
	maps         map[unsafe.Pointer]bool
	dynamicTypes map[reflect.Type]bool
	typeNames    map[string]bool
	symbolNames  map[string]bool
	// inlineBytes counts the strings, map entries and interface values, which are outside the regions.
	inlineBytes int64

	lowestScanned map[regionEnd]uintptr
	pending       []pendingScan
}

// environment is what the scanners and encoders of one call to Partition share.
type environment struct {
	registry        *registry
	registeredTypes typeSet
	layouts         layoutCache
	maxBytes        int64
}

func scanVariable(env *environment, variable Variable) (*scanner, error) {
	s := &scanner{
		environment:   env,
		variable:      variable,
		maps:          map[unsafe.Pointer]bool{},
		dynamicTypes:  map[reflect.Type]bool{},
		typeNames:     map[string]bool{},
		symbolNames:   map[string]bool{},
		lowestScanned: map[regionEnd]uintptr{},
	}
	s.addRegion(getVariableRegion(variable), fieldName{})
	for len(s.pending) > 0 {
		next := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		scan := s.scanRegion
		if next.mapValue.IsValid() {
			scan = s.scanMap
		}
		if err := scan(next); err != nil {
			return nil, err
		}
	}
	blocks, err := mergeRegions(s.regions)
	if err != nil {
		return nil, err
	}
	totalBytes := s.inlineBytes
	for _, block := range blocks {
		totalBytes += int64(block.size())
	}
	if totalBytes > s.maxBytes {
		return nil, &SizeError{s.maxBytes}
	}
	return s, nil
}

func getVariableRegion(variable Variable) region {
	pointer := reflect.ValueOf(variable.Pointer)
	return newRegion(pointer.UnsafePointer(), pointer.Type().Elem(), 1)
}

// addRegion records r, and schedules the part of it that is not yet scanned.
func (s *scanner) addRegion(r region, field fieldName) {
	if r.size() == 0 {
		return
	}
	key := regionEnd{r.end(), r.elementType}
	lowest, found := s.lowestScanned[key]
	if !found {
		lowest = r.end()
	}
	if r.start() >= lowest {
		return
	}
	s.lowestScanned[key] = r.start()
	r.owner = s
	s.regions = append(s.regions, r)
	if !s.layouts.get(r.elementType).isFlat {
		r.count = int((lowest - r.start()) / r.elementType.Size())
		s.pending = append(s.pending, pendingScan{region: r, field: field})
	}
}

func (s *scanner) scanRegion(item pendingScan) error {
	for index := range item.region.count {
		if err := s.scanValue(item.region.elementType, item.region.element(index), item.field); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) scanMap(item pendingScan) error {
	mapType := item.mapValue.Type()
	s.inlineBytes += int64(item.mapValue.Len()) * int64(mapType.Key().Size()+mapType.Elem().Size())
	return visitMapEntries(item.mapValue, func(t reflect.Type, address unsafe.Pointer) error {
		return s.scanValue(t, address, item.field)
	})
}

// visitMapEntries calls visit with a temporary copy of each key, and then of its element.
func visitMapEntries(mapValue reflect.Value, visit func(t reflect.Type, address unsafe.Pointer) error) error {
	key, element := reflect.New(mapValue.Type().Key()), reflect.New(mapValue.Type().Elem())
	for entries := mapValue.MapRange(); entries.Next(); {
		key.Elem().SetIterKey(entries)
		element.Elem().SetIterValue(entries)
		for _, pointer := range [...]reflect.Value{key, element} {
			if err := visit(pointer.Type().Elem(), pointer.UnsafePointer()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) scanValue(t reflect.Type, address unsafe.Pointer, field fieldName) error {
	layout := s.layouts.get(t)
	if layout.isFlat {
		return nil
	}
	if s.inlineBytes > s.maxBytes {
		return &SizeError{s.maxBytes}
	}
	value := valueAt(t, address)
	switch {
	case layout.resource != "":
		if !value.IsZero() {
			return newUnsupportedError(layout.resource, field)
		}
	case t.Kind() == reflect.String:
		s.inlineBytes += int64(value.Len())
	case t.Kind() == reflect.Array:
		return s.scanRegion(pendingScan{region: newRegion(address, t, 1), field: field})
	case t.Kind() == reflect.Struct:
		for _, member := range layout.fields {
			if err := s.scanValue(member.Type, unsafe.Add(address, member.Offset), fieldName{t, member.Name}); err != nil {
				return err
			}
		}
	case value.IsNil():
	case t.Kind() == reflect.Slice:
		s.addRegion(newRegion(value.UnsafePointer(), t.Elem(), value.Cap()), field)
	case t.Kind() == reflect.Map:
		if pointer := value.UnsafePointer(); !s.maps[pointer] {
			s.maps[pointer] = true
			s.pending = append(s.pending, pendingScan{mapValue: valueAt(t, copyToHeap(value)), field: field})
		}
	default:
		return s.scanReference(value, field)
	}
	return nil
}

// scanReference scans a non-nil function, pointer or interface.
func (s *scanner) scanReference(value reflect.Value, field fieldName) error {
	if name, found := s.registry.findSymbol(value); found {
		s.symbolNames[name] = true
		return nil
	}
	switch value.Kind() {
	case reflect.Func:
		return newUnsupportedError("a closure or an unexported function", field)
	case reflect.Pointer:
		if value.Type().Implements(errorType) && value.Type().Elem().Size() > 0 && isStatic(value.UnsafePointer()) {
			return newUnsupportedError("a package's sentinel error, which a copy would not equal", field)
		}
		s.addRegion(newRegion(value.UnsafePointer(), value.Type().Elem(), 1), field)
		return nil
	}
	dynamic := value.Elem()
	s.inlineBytes += int64(dynamic.Type().Size())
	if !s.dynamicTypes[dynamic.Type()] {
		s.dynamicTypes[dynamic.Type()] = true
		if !s.addTypeDependency(dynamic.Type()) {
			return newUnsupportedError("an interface value of the unexported type "+dynamic.Type().String(), field)
		}
	}
	return s.scanValue(dynamic.Type(), copyToHeap(dynamic), field)
}

// addTypeDependency records the named types that t is made of, and reports whether a decoder can find them all.
func (s *scanner) addTypeDependency(t reflect.Type) bool {
	if isComposite(t) {
		for _, component := range listComponents(t) {
			if !s.addTypeDependency(component) {
				return false
			}
		}
		return true
	}
	if !isImportable(t) && !s.registeredTypes[t] {
		ownTypes := typeSet{}
		ownTypes.add(reflect.TypeOf(s.variable.Pointer))
		return ownTypes[t]
	}
	if t.PkgPath() != "" {
		s.typeNames[formatType(t)] = true
	}
	return true
}

// staticAnchor is an address in the executable's data segment.
var staticAnchor byte

// isStatic reports whether address is in the executable's data, and so belongs to a package-level variable.
func isStatic(address unsafe.Pointer) bool {
	const maxSegmentDistance = 256 << 20
	anchor := uintptr(unsafe.Pointer(&staticAnchor))
	return max(anchor, uintptr(address))-min(anchor, uintptr(address)) < maxSegmentDistance
}

func newUnsupportedError(description string, field fieldName) error {
	err := &UnsupportedError{Description: description}
	if field.structType != nil {
		err.Field = field.name
		if field.structType.Name() != "" {
			err.Field = field.structType.String() + "." + field.name
		}
	}
	return err
}
