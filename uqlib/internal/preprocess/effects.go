package preprocess

import (
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
)

// fitEffects sets the Effects of the categories that use them. The training rows in get effects that are fitted
// without their own group, or the encoding would leak their targets. scores holds each target's normal scores.
func (p *Pipeline) fitEffects(in *Inputs, scores [][]float64, groups []int) {
	const foldCount = 10
	if !slices.ContainsFunc(p.Categories, func(c Category) bool { return c.Effects != nil }) {
		return
	}
	factors := p.buildFactors(in)
	in.outOfFoldEffects = make([][]float32, len(p.Categories))
	for j, effects := range p.estimateEffects(factors, scores, crossfit.RowIndices(in.Len())) {
		if effects != nil {
			p.Categories[j].Effects = effects
			in.outOfFoldEffects[j] = make([]float32, in.Len()*p.Categories[j].Width)
		}
	}
	for _, fold := range crossfit.Split(crossfit.Options{Groups: groups, FoldCount: foldCount}) {
		for j, effects := range p.estimateEffects(factors, scores, fold.Training) {
			if effects == nil {
				continue
			}
			width := p.Categories[j].Width
			for _, row := range fold.HeldOut {
				copy(in.outOfFoldEffects[j][row*width:], effects[int(in.levels[j][row])*width:][:width])
			}
		}
	}
}

// estimateEffects returns, for each category that uses them, the [Category.Effects] that the given rows imply.
// They are in standard deviations of the target, so a column without influence stays near 0.
func (p *Pipeline) estimateEffects(factors []factor, scores [][]float64, rows []int) [][]float32 {
	var effectsByTarget [][][]float64
	for _, y := range scores {
		effects, _ := fitAdditiveModel(factors, y, rows)
		effectsByTarget = append(effectsByTarget, effects)
	}
	encodings := make([][]float32, len(p.Categories))
	for j, category := range p.Categories {
		if category.Effects == nil {
			continue
		}
		_, counts := factors[j].sumByLevel(scores[0], rows)
		for level, count := range counts {
			for _, effects := range effectsByTarget {
				encodings[j] = append(encodings[j], float32(effects[j][level]))
			}
			encodings[j] = append(encodings[j], float32(1/math.Sqrt(1+count)))
		}
	}
	return encodings
}
