package valuecodec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"
	"unsafe"
)

// registry holds the types and symbols that saved values may refer to.
type registry struct {
	types       []reflect.Type
	symbols     map[string]reflect.Value
	symbolNames map[identity]string
}

// identity distinguishes a function, pointer or interface value from its copies.
type identity struct {
	valueType reflect.Type // nil for a function, which keeps its identity when converted.
	address   unsafe.Pointer
}

var (
	registryMutex  sync.Mutex
	globalRegistry = registry{symbols: map[string]reflect.Value{}, symbolNames: map[identity]string{}}
)

func init() {
	cause := errors.New("")
	Register(false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		uintptr(0), float32(0), float64(0), complex64(0), complex128(0), []any{}, []error{}, struct{}{},
		cause, fmt.Errorf("%w", cause), fmt.Errorf("%w%w", cause, cause), errors.Join(cause),
		context.Background(), context.TODO(), new(rand.Rand), rand.NewSource(0))
	for name, value := range map[string]any{
		"context.Canceled": context.Canceled, "context.DeadlineExceeded": context.DeadlineExceeded,
		"errors.ErrUnsupported": errors.ErrUnsupported,
		"io.EOF":                io.EOF, "io.ErrUnexpectedEOF": io.ErrUnexpectedEOF, "io.Discard": io.Discard,
		"io/fs.ErrNotExist": fs.ErrNotExist, "io/fs.ErrExist": fs.ErrExist, "io/fs.ErrClosed": fs.ErrClosed,
		"io/fs.ErrInvalid": fs.ErrInvalid, "io/fs.ErrPermission": fs.ErrPermission,
		"os.Stdin": os.Stdin, "os.Stdout": os.Stdout, "os.Stderr": os.Stderr,
		"strconv.ErrRange": strconv.ErrRange, "strconv.ErrSyntax": strconv.ErrSyntax,
		"time.Local": time.Local, "time.UTC": time.UTC,
	} {
		RegisterSymbol(name, value)
	}
}

// Register lets the types of values, and the types of their fields and elements, be restored behind an interface.
func Register(values ...any) {
	registryMutex.Lock()
	defer registryMutex.Unlock()
	for _, value := range values {
		if value != nil {
			globalRegistry.types = append(globalRegistry.types, reflect.TypeOf(value))
		}
	}
}

// RegisterSymbol makes value be saved as a reference to name, and not copied. This preserves the identity of a
// sentinel error. value is a function that captures no variables, or the value of a package-level variable of pointer
// or interface type. name has the form "import/path.Name". A value with several names is saved under the first.
func RegisterSymbol(name string, value any) {
	if value == nil {
		return
	}
	registryMutex.Lock()
	defer registryMutex.Unlock()
	if _, found := globalRegistry.symbols[name]; !found {
		globalRegistry.types = append(globalRegistry.types, reflect.TypeOf(value))
	}
	globalRegistry.symbols[name] = reflect.ValueOf(value)
	if key := identify(value); key.address != nil && globalRegistry.symbolNames[key] == "" {
		globalRegistry.symbolNames[key] = name
	}
}

func snapshotRegistry() *registry {
	registryMutex.Lock()
	defer registryMutex.Unlock()
	return &registry{
		types:       slices.Clone(globalRegistry.types),
		symbols:     maps.Clone(globalRegistry.symbols),
		symbolNames: maps.Clone(globalRegistry.symbolNames),
	}
}

func identify(value any) identity {
	// The second word of an interface points to its value or closure, and assignment copies that word.
	result := identity{reflect.TypeOf(value), (*[2]unsafe.Pointer)(unsafe.Pointer(&value))[1]}
	if result.valueType.Kind() == reflect.Func {
		result.valueType = nil
	}
	return result
}

// findSymbol returns the name under which a non-nil function, pointer or interface value is registered.
func (r *registry) findSymbol(value reflect.Value) (name string, found bool) {
	name, found = r.symbolNames[identify(value.Interface())]
	if found && value.Kind() == reflect.Interface {
		// A function that was converted to another type must be saved with that type.
		found = value.Elem().Type() == r.symbols[name].Type()
	}
	return name, found
}
