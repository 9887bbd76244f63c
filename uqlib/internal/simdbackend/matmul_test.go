package simdbackend

import (
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"pgregory.net/rapid"
)

// drawEpilogue returns operations on a product, of which fuseNodes merges some, all or none.
func drawEpilogue(t *rapid.T) func(product, bias, gate *Node) *Node {
	index := rapid.IntRange(0, 6).Draw(t, "epilogue")
	return func(product, bias, gate *Node) *Node {
		zero := ScalarZero(product.Graph(), product.DType())
		return [...]*Node{
			product,
			Add(product, bias),
			Max(Add(product, bias), zero),
			Where(GreaterThan(gate, zero), product, zero),
			Where(GreaterThan(gate, zero), Add(product, bias), zero),
			Add(Max(product, zero), bias),
			Add(Max(product, zero), product),
		}[index]
	}
}

func TestMatrixProducts(t *testing.T) {
	checkOnEachInstructionSet(t, func(t *rapid.T, set *instructionSet) {
		sizeByAxis := map[rune]int{
			'k': drawSize(t, "matrixCount", 2),
			'm': drawSize(t, "rowCount", 70),
			'n': drawSize(t, "columnCount", 140),
			'i': drawSize(t, "termCount", 20),
			'g': drawSize(t, "rowGroupCount", 2),
		}
		getDims := func(axes string) (dims []int) {
			for _, axis := range axes {
				dims = append(dims, sizeByAxis[axis])
			}
			return dims
		}
		aAxes := rapid.SampledFrom([]string{"kgmi", "kigm", "gmki", "gkim"}).Draw(t, "aAxes")
		bAxes := rapid.SampledFrom([]string{"kin", "kni", "ink"}).Draw(t, "bAxes")
		biasDims := []int{rapid.SampledFrom([]int{1, sizeByAxis['k']}).Draw(t, "biasCount"), 1, 1, sizeByAxis['n']}
		applyEpilogue := drawEpilogue(t)
		requireEqualToPlain(t, set, func(inputs []*Node) []*Node {
			product := Einsum(aAxes+","+bAxes+"->kgmn", inputs[0], inputs[1])
			return []*Node{applyEpilogue(product, inputs[2], inputs[3])}
		}, getDims(aAxes), getDims(bAxes), biasDims, getDims("kgmn"))
	})
}
