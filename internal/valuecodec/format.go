package valuecodec

import "reflect"

// An encoded group has four sections:
//
//	payloads  the contents of each block of memory, then of each map
//	objects   one objectRecord for each payload
//	header    JSON
//	footer    the offset of the header, as a little-endian uint64
const (
	formatVersion = 1
	footerSize    = 8
)

type header struct {
	Version       int
	Types         []typeRecord
	Variables     map[string]variableRecord
	ObjectsOffset uint64
}

type variableRecord struct {
	Type int
	// Object is the index of the variable's block. It is unused if the type's size is 0.
	Object int
}

// typeRecord describes either a composite type by its components, or any other type by its name and fingerprint.
type typeRecord struct {
	Name        string
	Fingerprint uint64
	Kind        reflect.Kind
	Components  []int
	ArrayLength int
}

// objectRecord locates the payload of a block or a map. It is stored as three unsigned varints.
type objectRecord struct {
	typeIndex uint64 // Of a block's elements, or of the map.
	count     uint64 // The number of elements or entries.
	offset    uint64
}

// The tags that start an encoded function, interface, map, pointer or slice.
const (
	tagNil     = iota
	tagSymbol  // Followed by the symbol's name.
	tagEmpty   // A pointer or slice whose region has size 0. A slice's length and capacity follow.
	tagObject  // Followed by the object's index and, except for a map, a byte offset into it.
	tagDynamic // An interface. Followed by a type's index and the value.
)
