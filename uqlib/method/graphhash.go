package method

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"regexp"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// GraphFingerprint validates m and returns a hash of its graphs under p, the loss's gradient included.
// It depends on how GoMLX builds and prints graphs; [Fingerprint] does not, for a built-in method.
func GraphFingerprint(m Method, p Parametrisation) (string, error) {
	if err := validateMethod(m); err != nil {
		return "", err
	}
	d := m.Describe()
	g := NewGraph(gobackend.GetBackend(), "fingerprint")
	defer g.Finalize()
	hasher := graphHasher{sha256.New(), map[NodeId]int{}}
	failure := exceptions.Try(func() {
		// The parameters' names and shapes are hashed into run keys.
		shape := shapes.Make(dtypes.Float32, 2, 3, 5)
		h := Head{Progress: Parameter(g, "progress", shapes.Make(dtypes.Float32, 2, 1, 1)), Parametrisation: p}
		for i := range d.Outputs {
			h.Raw = append(h.Raw, Parameter(g, fmt.Sprint("raw", i), shape))
		}
		for _, output := range buildOutputs(m, h, Parameter(g, "y", shape)) {
			fmt.Fprintln(hasher, hasher.visitNode(output))
		}
	})
	if failure != nil {
		return "", fmt.Errorf("method %q does not build: %v", d.Name, failure)
	}
	return formatFingerprint(d, fmt.Sprintf("%x", hasher.Sum(nil))), nil
}

// buildOutputs returns all that m computes: the loss's gradient, the estimate's nodes, and the loss.
func buildOutputs(m Method, h Head, y *Node) []*Node {
	loss, estimate := m.Loss(h, y), m.Estimate(h)
	for _, n := range []*Node{loss, estimate.Mean, estimate.AleatoricVariance} {
		if n == nil || !n.Shape().Equal(y.Shape()) {
			panic(errors.New("its loss, mean and aleatoric variance must each have the shape of a raw output"))
		}
	}
	return append(autodiff.Gradient(ReduceAllSum(loss), h.Raw...), append(estimate.Nodes(), loss)...)
}

// graphHasher numbers nodes in the order of their first visit, so their order of creation does not matter.
type graphHasher struct {
	hash.Hash
	indices map[NodeId]int
}

// visitNode hashes n and its inputs, and returns n's index, or −1 for nil.
func (h graphHasher) visitNode(n *Node) int {
	if n == nil {
		return -1
	}
	if index, visited := h.indices[n.Id()]; visited {
		return index
	}
	var inputIndices []int
	for _, input := range n.Inputs() {
		inputIndices = append(inputIndices, h.visitNode(input))
	}
	fmt.Fprintln(h, n.Type(), n.Shape().Dimensions, inputIndices, describeAttributes(n))
	index := len(h.indices)
	h.indices[n.Id()] = index
	return index
}

var nodeIDPattern = regexp.MustCompile(`#\d+`)

// describeAttributes returns what identifies n besides its type, shape and inputs.
func describeAttributes(n *Node) any {
	if n.Type() == NodeTypeParameter {
		return n.GetParameterName()
	}
	if n.Type() == NodeTypeConstant {
		if value := n.ConstantValue(); value != nil {
			return value.Value()
		}
	}
	return nodeIDPattern.ReplaceAllString(n.String(), "")
}
