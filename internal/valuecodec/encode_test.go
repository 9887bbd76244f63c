package valuecodec

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var leafTypes = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[int8](), reflect.TypeFor[int](), reflect.TypeFor[uint16](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[string](), reflect.TypeFor[struct{}](),
}

func drawType(t *rapid.T, depth int) reflect.Type {
	kinds := []reflect.Kind{
		reflect.Invalid, reflect.Array, reflect.Interface, reflect.Map, reflect.Pointer, reflect.Slice, reflect.Struct,
	}
	if depth == 0 {
		kinds = kinds[:1]
	}
	switch rapid.SampledFrom(kinds).Draw(t, "kind") {
	case reflect.Array:
		return reflect.ArrayOf(rapid.IntRange(0, 3).Draw(t, "length"), drawType(t, depth-1))
	case reflect.Interface:
		return reflect.TypeFor[any]()
	case reflect.Map:
		return reflect.MapOf(drawType(t, 0), drawType(t, depth-1))
	case reflect.Pointer:
		return reflect.PointerTo(drawType(t, depth-1))
	case reflect.Slice:
		return reflect.SliceOf(drawType(t, depth-1))
	case reflect.Struct:
		fields := make([]reflect.StructField, rapid.IntRange(0, 4).Draw(t, "fieldCount"))
		for index := range fields {
			fields[index] = reflect.StructField{Name: fmt.Sprint("Field", index), Type: drawType(t, depth-1)}
			if rapid.Bool().Draw(t, "isUnexported") {
				fields[index].Name, fields[index].PkgPath = fmt.Sprint("field", index), "example"
			}
		}
		return reflect.StructOf(fields)
	}
	return rapid.SampledFrom(leafTypes).Draw(t, "leaf")
}

// drawValue returns an addressable value of valueType.
func drawValue(t *rapid.T, valueType reflect.Type, depth int) reflect.Value {
	value := reflect.New(valueType).Elem()
	if rapid.IntRange(0, 7).Draw(t, "zeroSelector") == 7 {
		return value
	}
	length := rapid.IntRange(0, 3).Draw(t, "length")
	switch valueType.Kind() {
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int8:
		value.SetInt(rapid.Int64().Draw(t, "int"))
	case reflect.Uint16:
		value.SetUint(rapid.Uint64().Draw(t, "uint"))
	case reflect.Float32, reflect.Float64:
		value.SetFloat(rapid.Float64().Draw(t, "float"))
	case reflect.String:
		value.SetString(string(rapid.SliceOf(rapid.Byte()).Draw(t, "string")))
	case reflect.Interface:
		dynamicType := drawType(t, max(depth-1, 0))
		Register(reflect.New(dynamicType).Interface())
		value.Set(drawValue(t, dynamicType, depth-1))
	case reflect.Pointer:
		value.Set(drawValue(t, valueType.Elem(), depth).Addr())
	case reflect.Map:
		value.Set(reflect.MakeMap(valueType))
		for range length {
			value.SetMapIndex(drawValue(t, valueType.Key(), depth), drawValue(t, valueType.Elem(), depth))
		}
	case reflect.Struct:
		for _, field := range value.Fields() {
			valueAt(field.Type(), field.Addr().UnsafePointer()).Set(drawValue(t, field.Type(), depth))
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(valueType, length, length+1))
		fallthrough
	case reflect.Array:
		for _, element := range value.Seq2() {
			element.Set(drawValue(t, valueType.Elem(), depth))
		}
	}
	return value
}

func TestValuesOfRandomTypesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const depth = 4
		expected := drawValue(t, drawType(t, depth), depth)
		actual := reflect.New(expected.Type())
		transferVariables(t, []Variable{{"x", expected.Addr().Interface()}}, []Variable{{"x", actual.Interface()}})
		require.Equal(t, expected.Interface(), actual.Elem().Interface())
	})
}

func TestStandardLibraryValuesStayUsable(t *testing.T) {
	Register(new(rand.PCG))
	assert.Equal(t, "aab", roundTrip(t, regexp.MustCompile(`a+b`)).FindString("caabd"))
	assert.Equal(t, "1267650600228229401496703205376", roundTrip(t, new(big.Int).Lsh(big.NewInt(1), 100)).String())

	generator := rand.New(rand.NewPCG(1, 2))
	restoredGenerator := roundTrip(t, generator)
	assert.Equal(t, generator.Uint64(), restoredGenerator.Uint64())

	builder := new(strings.Builder)
	builder.WriteString("a")
	builder = roundTrip(t, builder)
	builder.WriteString("b") // Panics unless the builder's pointer to itself is preserved.
	assert.Equal(t, "ab", builder.String())
}

func TestTimeKeepsItsLocationAndDropsItsMonotonicReading(t *testing.T) {
	now := time.Now()
	restored := roundTrip(t, now)
	assert.Same(t, time.Local, restored.Location())
	assert.True(t, restored.Equal(now))
	assert.NotContains(t, restored.String(), "m=")
}

func TestNaNKeepsItsBits(t *testing.T) {
	const bits = 0x7ff8000000000abc
	assert.Equal(t, uint64(bits), math.Float64bits(roundTrip(t, math.Float64frombits(bits))))
	assert.Len(t, roundTrip(t, map[float64]int{math.NaN(): 1, math.Float64frombits(bits): 2}), 2)
}

func TestTransientFieldsAreRestoredAsZero(t *testing.T) {
	type cached struct {
		value int
		count int       `valuecodec:"transient"`
		done  chan bool `valuecodec:"transient"`
		mutex sync.Mutex
	}
	assert.Equal(
		t,
		&cached{value: 1},
		roundTrip(t, &cached{value: 1, count: 2, done: make(chan bool), mutex: sync.Mutex{}}),
	)
}

func TestLongCyclicListRoundTrips(t *testing.T) {
	type node struct {
		index int
		next  *node
	}
	const nodeCount = 50_000
	last := &node{index: nodeCount - 1}
	first := last
	for index := nodeCount - 2; index >= 0; index-- {
		first = &node{index, first}
	}
	last.next = first

	restored := roundTrip(t, first)
	current, sum := restored, 0
	for range nodeCount {
		sum += current.index
		current = current.next
	}
	assert.True(t, restored == current)
	assert.Equal(t, nodeCount*(nodeCount-1)/2, sum)
}
