package simdbackend

import (
	"slices"

	"github.com/gomlx/compute"
)

// opTypeMulAdd is x·y + z, for which GoMLX has no operation.
const opTypeMulAdd compute.OpType = -1

// fuseNodes merges operations that one kernel can compute, and returns the nodes that the outputs depend on.
func fuseNodes(nodes, outputs []*node) []*node {
	for _, n := range eliminateDeadNodes(nodes, outputs) {
		switch n.op {
		case compute.OpTypeAdd:
			fuseAddition(n)
		case compute.OpTypeMax: // ReLU.
			if x := n.inputs[0]; isFusableProduct(x, n) && isZero(n.inputs[1]) {
				n.replaceWith(x).hasReLU = true
			}
		case compute.OpTypeWhere: // The gradient of ReLU.
			condition, x := n.inputs[0], n.inputs[1]
			testsPositive := condition.op == compute.OpTypeGreaterThan && isZero(condition.inputs[1])
			if testsPositive && isFusableProduct(x, n) && isZero(n.inputs[2]) {
				n.replaceWith(x).gate = condition.inputs[0]
			}
		default:
		}
	}
	return eliminateDeadNodes(nodes, outputs)
}

// fuseAddition turns an addition into the bias of a product, or into a multiply-add.
func fuseAddition(n *node) {
	x, y := n.inputs[0], n.inputs[1]
	isFusableMul := func(x *node) bool { return x.op == compute.OpTypeMul && x.useCount == 1 }
	switch {
	case isFusableProduct(x, n) && x.bias == nil && isBias(y, x):
		n.replaceWith(x).bias = y
	case isFusableMul(x):
		n.op, n.inputs = opTypeMulAdd, []*node{x.inputs[0], x.inputs[1], y}
	case isFusableMul(y):
		n.op, n.inputs = opTypeMulAdd, []*node{y.inputs[0], y.inputs[1], x}
	}
}

// eliminateDeadNodes sets each node's useCount, and returns the nodes in use.
func eliminateDeadNodes(nodes, outputs []*node) []*node {
	for _, n := range nodes {
		n.useCount = 0
	}
	for _, n := range outputs {
		n.useCount++
	}
	for _, n := range slices.Backward(nodes) {
		for _, input := range append([]*node{n.bias, n.gate}, n.inputs...) {
			if n.useCount > 0 && input != nil {
				input.useCount++
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.useCount == 0 })
}

// replaceWith makes n a copy of product that keeps the users of n.
func (n *node) replaceWith(product *node) *node {
	useCount := n.useCount
	*n = *product
	n.useCount = useCount
	return n
}

// isFusableProduct reports whether x is a product that only user reads, with no epilogue beyond a bias.
func isFusableProduct(x, user *node) bool {
	isProduct := x.op == compute.OpTypeDotGeneral || x.op == compute.OpTypeConvGeneral && !isKernelGradient(x)
	return isProduct && x.useCount == 1 && !x.hasReLU && x.gate == nil && x.shape.Equal(user.shape)
}

// isBias reports whether b has one value for each output channel of a convolution, or for each
// column of each matrix in a matrix product.
func isBias(b, product *node) bool {
	rank := product.shape.Rank()
	if b.shape.Rank() != rank {
		return false
	}
	if c, ok := product.attributes.(convolutionAttributes); ok {
		channelCount := product.shape.Dim(c.outputAxes[0])
		return b.shape.Size() == channelCount && b.shape.Dim(c.outputAxes[0]) == channelCount
	}
	axes := product.attributes.(dotAttributes).b
	if len(axes.listFreeAxes(product.inputs[1].shape.Rank())) != 1 {
		return false
	}
	columnCount := product.shape.Dim(rank - 1)
	matrixCount := countElements(b.shape.Dimensions[:len(axes.batch)])
	isSharedOrPerMatrix := matrixCount == 1 || matrixCount == countElements(product.shape.Dimensions[:len(axes.batch)])
	return isSharedOrPerMatrix && b.shape.Dim(rank-1) == columnCount && b.shape.Size() == matrixCount*columnCount
}

func isZero(n *node) bool {
	if n.op == compute.OpTypeBroadcastInDim || n.op == compute.OpTypeReshape {
		return isZero(n.inputs[0])
	}
	return n.op == compute.OpTypeConstant && slices.Equal(n.attributes.([]float32), []float32{0})
}
