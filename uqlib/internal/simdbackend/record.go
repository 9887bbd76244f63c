package simdbackend

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
)

// maxElementCount keeps byte offsets within the kernels' 32 bits.
const maxElementCount = 1 << 28

// node is one recorded operation. An int32 is stored as its bits, and a boolean as a 32-bit mask.
type node struct {
	op     compute.OpType
	inputs []*node
	shape  shapes.Shape
	// attributes has a type that depends on op; see lowerNode.
	attributes any

	// Set by fuseNodes.
	useCount   int
	bias, gate *node
	hasReLU    bool
}

type value = compute.Value

// recorder passes each operation to the Go backend, which validates it and infers its shape, and
// records those that have kernels.
type recorder struct {
	compute.Function
	builder *builder

	nodeByValue map[value]*node
	// errorByValue says why a value, or one that it depends on, was not recorded.
	errorByValue map[value]error
	// signatureError is the first such error for a parameter or an output.
	signatureError error

	nodes          []*node // In topological order.
	parameters     []*node
	parameterNames []string
	outputs        []*node
}

func newRecorder(plain compute.Function, b *builder) *recorder {
	return &recorder{Function: plain, builder: b, nodeByValue: map[value]*node{}, errorByValue: map[value]error{}}
}

// recordOp returns a function that records the result of a call to the Go backend, and returns that result.
func (r *recorder) recordOp(op compute.OpType, attributes any, inputs ...value) func(value, error) (value, error) {
	return func(result value, err error) (value, error) {
		if err != nil || r.nodeByValue[result] != nil { // The Go backend deduplicates equal operations.
			return result, err
		}
		shape, err := r.Shape(result)
		if err != nil {
			return result, err
		}
		inputNodes, reason := r.lookUpNodes(inputs...)
		n := &node{op: op, inputs: inputNodes, shape: shape, attributes: attributes}
		if reason == nil {
			reason = checkSupport(n)
		}
		if reason != nil {
			r.errorByValue[result] = reason
		} else {
			r.nodeByValue[result] = n
			r.nodes = append(r.nodes, n)
		}
		return result, nil
	}
}

// lookUpNodes returns the node of each value, or the reason why one has none.
func (r *recorder) lookUpNodes(values ...value) ([]*node, error) {
	nodes := make([]*node, len(values))
	for i, v := range values {
		if nodes[i] = r.nodeByValue[v]; nodes[i] == nil {
			return nil, cmp.Or(r.errorByValue[v], fmt.Errorf("no kernel for %s", getOpName(v)))
		}
	}
	return nodes, nil
}

// getOpName names the operation that produced a value of the Go backend. The value's type is in an
// internal package of GoMLX, so its exported field is read by reflection.
func getOpName(v value) string {
	if structValue := reflect.Indirect(reflect.ValueOf(v)); structValue.Kind() == reflect.Struct {
		if op := structValue.FieldByName("OpType"); op.IsValid() {
			return fmt.Sprint(op)
		}
	}
	return fmt.Sprintf("%T", v)
}

// checkSupport returns an error unless lowerNode can handle the types and the size of n.
func checkSupport(n *node) error {
	isTooLarge := func() bool { return n.shape.Size() > maxElementCount && n.op != compute.OpTypeParameter }
	if !n.shape.IsDynamic() && n.shape.Size() > 0 && !isTooLarge() && hasSupportedTypes(n) {
		return nil
	}
	var inputShapes []shapes.Shape
	for _, input := range n.inputs {
		inputShapes = append(inputShapes, input.shape)
	}
	return fmt.Errorf("no kernel for %s with inputs %v and result %s", n.op, inputShapes, n.shape)
}

func hasSupportedTypes(n *node) bool {
	allHaveType := func(dtype dtypes.DType, nodes ...*node) bool {
		return !slices.ContainsFunc(nodes, func(n *node) bool { return n.shape.DType != dtype })
	}
	switch n.op {
	case compute.OpTypeParameter, compute.OpTypeConstant:
		return allHaveType(dtypes.Float32, n) || allHaveType(dtypes.Int32, n)
	case compute.OpTypeReshape, compute.OpTypeTranspose, compute.OpTypeReverse, compute.OpTypeBroadcastInDim,
		compute.OpTypeSlice, compute.OpTypeConcatenate, compute.OpTypePad, compute.OpTypeWhere:
		return true
	case compute.OpTypeGather:
		return allHaveType(dtypes.Int32, n.inputs[1])
	case compute.OpTypeScatterSum:
		return allHaveType(dtypes.Float32, n) && allHaveType(dtypes.Int32, n.inputs[1])
	case compute.OpTypeConvertDType:
		return allHaveType(dtypes.Float32, n) && !allHaveType(dtypes.Int32, n.inputs...)
	case compute.OpTypeLogicalAnd, compute.OpTypeLogicalOr, compute.OpTypeLogicalNot:
		return allHaveType(dtypes.Bool, n.inputs...)
	default:
		return allHaveType(dtypes.Float32, n.inputs...) && (allHaveType(dtypes.Float32, n) || allHaveType(dtypes.Bool, n))
	}
}

func (r *recorder) Builder() compute.Builder { return r.builder }

func (r *recorder) Parameter(name string, shape shapes.Shape, sharding *compute.ShardingSpec) (value, error) {
	result, err := r.recordOp(compute.OpTypeParameter, len(r.parameters))(r.Function.Parameter(name, shape, sharding))
	r.signatureError = cmp.Or(r.signatureError, r.errorByValue[result])
	r.parameters = append(r.parameters, r.nodeByValue[result])
	r.parameterNames = append(r.parameterNames, name)
	return result, err
}

func (r *recorder) Return(outputs []value, shardings []*compute.ShardingSpec) error {
	nodes, reason := r.lookUpNodes(outputs...)
	r.outputs = nodes
	r.signatureError = cmp.Or(r.signatureError, reason)
	return r.Function.Return(outputs, shardings)
}

func (r *recorder) Constant(flat any, dims ...int) (value, error) {
	values := slices.Clone(reinterpretAsFloat32(flat))
	return r.recordOp(compute.OpTypeConstant, values)(r.Function.Constant(flat, dims...))
}

func (r *recorder) ConstantFromBuffer(buffer compute.Buffer, _ bool) (value, error) {
	shape, err := buffer.Shape()
	if err != nil {
		return nil, err
	}
	flat, err := buffer.Data()
	if err != nil {
		return nil, err
	}
	return r.Constant(flat, shape.Dimensions...)
}

// reinterpretAsFloat32 returns the memory of a float32 or int32 slice, and nil for any other type.
func reinterpretAsFloat32(flat any) []float32 {
	switch flat := flat.(type) {
	case []float32:
		return flat
	case []int32:
		return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(flat))), len(flat))
	}
	return nil
}
