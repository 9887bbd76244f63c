// Package valueformat formats any value as bounded, readable text. It depends only on the standard library.
package valueformat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// A collection with more than maxElementCount elements shows only edgeElementCount at each end.
	maxElementCount  = 20
	edgeElementCount = 5
	maxDepth         = 6
	// maxNestedTextBytes limits a string inside another value, and maxOutputBytes the whole result.
	maxNestedTextBytes = 200
	maxOutputBytes     = 5000
)

// Format returns value as [fmt] does with %+v, except that it follows pointers, quotes nested strings, separates
// elements with commas, and abbreviates what is long or deep.
func Format(value any) string {
	var f formatter
	f.writeValue(reflect.ValueOf(value), 0)
	return truncateText(f.String(), maxOutputBytes)
}

func truncateText(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes] + "…"
}

type formatter struct{ strings.Builder }

func (f *formatter) writeValue(value reflect.Value, depth int) {
	switch {
	case f.Len() > maxOutputBytes:
	case !value.IsValid(), value.Kind() == reflect.Pointer && value.IsNil():
		f.WriteString("nil")
	case value.Kind() == reflect.Interface:
		f.writeValue(value.Elem(), depth)
	case hasTextMethod(value):
		f.writeText(fmt.Sprint(value.Interface()), depth)
	case value.Kind() == reflect.String && depth > 0:
		f.WriteString(strconv.Quote(truncateText(value.String(), maxNestedTextBytes)))
	case value.Kind() == reflect.Func, value.Kind() == reflect.Chan:
		if value.IsNil() {
			f.WriteString("nil")
		} else {
			f.WriteString(value.Type().String())
		}
	case value.Kind() == reflect.String, value.Kind() == reflect.UnsafePointer, value.Kind() <= reflect.Complex128:
		fmt.Fprint(f, value)
	case depth >= maxDepth:
		f.WriteString("…")
	default:
		f.writeContainer(value, depth+1)
	}
}

func hasTextMethod(value reflect.Value) bool {
	return value.CanInterface() && (value.Type().Implements(reflect.TypeFor[error]()) ||
		value.Type().Implements(reflect.TypeFor[fmt.Stringer]()) || value.Type().Implements(reflect.TypeFor[fmt.Formatter]()))
}

func (f *formatter) writeText(text string, depth int) {
	if depth > 0 {
		text = truncateText(text, maxNestedTextBytes)
	}
	f.WriteString(text)
}

// writeContainer writes a pointer, struct, map, slice or array whose contents are at depth.
func (f *formatter) writeContainer(value reflect.Value, depth int) {
	switch value.Kind() {
	case reflect.Pointer:
		f.WriteString("&")
		f.writeValue(value.Elem(), depth)
	case reflect.Struct:
		f.WriteString("{")
		for index := range value.NumField() {
			if index > 0 {
				f.WriteString(", ")
			}
			f.WriteString(value.Type().Field(index).Name + ": ")
			f.writeValue(value.Field(index), depth)
		}
		f.WriteString("}")
	case reflect.Map:
		var entries [][2]reflect.Value
		for key, element := range value.Seq2() {
			entries = append(entries, [2]reflect.Value{key, element})
		}
		slices.SortFunc(entries, func(a, b [2]reflect.Value) int { return compareKeys(a[0], b[0]) })
		f.WriteString("map")
		f.writeElements(len(entries), func(index int) {
			f.writeValue(entries[index][0], depth)
			f.WriteString(": ")
			f.writeValue(entries[index][1], depth)
		})
	default:
		f.writeElements(value.Len(), func(index int) { f.writeValue(value.Index(index), depth) })
	}
}

func (f *formatter) writeElements(count int, writeElement func(index int)) {
	f.WriteString("[")
	for index := 0; index < count; index++ {
		if index > 0 {
			f.WriteString(", ")
		}
		if count > maxElementCount && index == edgeElementCount {
			f.WriteString("…, ")
			index = count - edgeElementCount
		}
		writeElement(index)
	}
	f.WriteString("]")
	if count > maxElementCount {
		fmt.Fprintf(f, " (%d elements)", count)
	}
}

func compareKeys(a, b reflect.Value) int {
	switch {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
