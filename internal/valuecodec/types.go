package valuecodec

import (
	"fmt"
	"go/token"
	"hash/fnv"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

var (
	timeType  = reflect.TypeFor[time.Time]()
	errorType = reflect.TypeFor[error]()
)

// layout caches what the traversals need to know of a type.
type layout struct {
	// isFlat is true if the value's bytes are all of its state.
	isFlat bool
	// isTime is true for time.Time, and for the types that are defined as it.
	isTime bool
	// fields are a struct's fields, without the transient ones.
	fields []reflect.StructField
	// resource describes the process-bound resource that the type stands for, if any.
	resource string
}

type layoutCache map[reflect.Type]*layout

func (c layoutCache) get(t reflect.Type) *layout {
	if cached, found := c[t]; found {
		return cached
	}
	result := &layout{resource: describeResource(t)}
	switch t.Kind() {
	case reflect.Array:
		result.isFlat = c.get(t.Elem()).isFlat
	case reflect.Struct:
		result.isFlat = true
		result.isTime = t.ConvertibleTo(timeType)
		for field := range t.Fields() {
			if isTransient(field) {
				result.isFlat = false
				continue
			}
			result.fields = append(result.fields, field)
			result.isFlat = result.isFlat && c.get(field.Type).isFlat
		}
	default:
		result.isFlat = t.Kind() <= reflect.Complex128
	}
	result.isFlat = result.isFlat && result.resource == ""
	c[t] = result
	return result
}

func isTransient(field reflect.StructField) bool { return field.Tag.Get("valuecodec") == "transient" }

// describeResource returns "" unless a non-zero value of type t is valid only in the process that made it.
func describeResource(t reflect.Type) string {
	switch path := t.PkgPath(); {
	case t.Kind() == reflect.Chan:
		return "a channel"
	case t.Kind() == reflect.UnsafePointer:
		return "an unsafe pointer"
	case path == "os" && t.Name() == "File", path == "internal/poll" && t.Name() == "FD":
		return "an open file or connection"
	case path == "os" && t.Name() == "Process":
		return "a process handle"
	case path == "unique", path == "weak", path == "runtime/cgo", strings.HasPrefix(t.Name(), "_Ctype_struct"):
		return "a handle of type " + t.String()
	}
	return ""
}

// listComponents returns the types that a saved value of type t directly consists of or points to.
func listComponents(t reflect.Type) (components []reflect.Type) {
	switch t.Kind() {
	case reflect.Array, reflect.Pointer, reflect.Slice:
		return []reflect.Type{t.Elem()}
	case reflect.Map:
		return []reflect.Type{t.Key(), t.Elem()}
	case reflect.Struct:
		for field := range t.Fields() {
			if !isTransient(field) {
				components = append(components, field.Type)
			}
		}
	}
	return components
}

// typeSet is a set of types that is closed under listComponents.
type typeSet map[reflect.Type]bool

func (s typeSet) add(types ...reflect.Type) {
	for _, t := range types {
		if !s[t] {
			s[t] = true
			s.add(listComponents(t)...)
		}
	}
}

// isComposite reports whether package reflect can construct t from its components.
func isComposite(t reflect.Type) bool {
	return t.Name() == "" && t.Kind() != reflect.Struct && len(listComponents(t)) > 0
}

// formatType returns t in Go syntax, with a named type qualified by its import path.
func formatType(t reflect.Type) string {
	if t.PkgPath() != "" {
		return t.PkgPath() + "." + t.Name()
	}
	return t.String()
}

// isImportable reports whether a program can refer to the named type t.
func isImportable(t reflect.Type) bool {
	isInternal := slices.Contains(strings.Split(t.PkgPath(), "/"), "internal")
	return t.PkgPath() == "main" || t.PkgPath() != "" && token.IsExported(t.Name()) && !isInternal
}

// computeFingerprint hashes the names and memory layout of t and of all that it consists of.
func computeFingerprint(t reflect.Type) uint64 {
	hash := fnv.New64a()
	writeStructure(hash, t, map[reflect.Type]bool{})
	return hash.Sum64()
}

func writeStructure(w io.Writer, t reflect.Type, visited map[reflect.Type]bool) {
	fmt.Fprintln(w, formatType(t), t.Kind(), t.Size())
	if visited[t] {
		return
	}
	visited[t] = true
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			fmt.Fprintln(w, field.Name, field.Offset, isTransient(field))
		}
	}
	for _, component := range listComponents(t) {
		writeStructure(w, component, visited)
	}
}

// valueAt returns the settable value of type t at address, whether or not it is an exported field.
func valueAt(t reflect.Type, address unsafe.Pointer) reflect.Value {
	return reflect.NewAt(t, address).Elem()
}

// copyToHeap returns the address of a copy of value, which need not be addressable.
func copyToHeap(value reflect.Value) unsafe.Pointer {
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer.UnsafePointer()
}
