// Package valuecodec copies Go values from one process to another. A value is restored equal, or it is rejected.
//
// The copy preserves unexported fields, cycles, nil and empty collections, slice capacity, and the aliasing between
// pointers, slices and maps, within one variable and between variables. Both processes must be built by the same
// toolchain for the same architecture. A value is rejected if it holds a channel, an unsafe pointer, an operating
// system resource, or a function that was not given to [RegisterSymbol].
//
// A struct field with the tag `valuecodec:"transient"` is skipped, and restored as its zero value.
//
// A type behind an interface must be known to the decoding process. The notebook kernel registers every exported type
// that a saved value needs, and the types of exported variables. A package calls [Register] for any other type.
//
// A [time.Time] loses its monotonic clock reading, which has no meaning in another process.
package valuecodec

// Variable is a named value to save or restore.
type Variable struct {
	Name string
	// Pointer is a non-nil pointer to the value.
	Pointer any
}
