package study

import (
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/group"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Grid is the Cartesian product of lists of settings.
type Grid struct {
	// Each of these defaults to the paper's list.
	Methods []method.Method
	Data    []synth.Source
	Injects []synth.Noise
	Sigmas  []float64

	// Each of these defaults to the value in the base experiment.
	Recipes           []train.Recipe
	TrainRows, Epochs []int
	Seeds             []uint64
	// Members applies to the ensembles among Methods, or to every method if there is none.
	Members []int
}

// PaperCells returns the paper's 24 experiments, whose runs ship with the library.
func PaperCells() []Cell { return Grid{}.Cells(Cell{Recipe: train.Paper}) }

// Cells returns the grid's experiments, with their other settings from base: seed after seed, and within a seed
// in the order of the paper's results.
func (g Grid) Cells(base Cell) []Cell {
	g = g.withPaperDefaults()
	cells := []Cell{base}
	cells = expandCells(cells, g.Seeds, func(c *Cell) *uint64 { return &c.Seed })
	cells = expandCells(cells, g.Methods, func(c *Cell) *method.Method { return &c.Method })
	cells = expandCells(cells, g.Data, func(c *Cell) *synth.Source { return &c.Data })
	cells = expandCells(cells, g.Injects, func(c *Cell) *synth.Noise { return &c.Inject })
	cells = expandCells(cells, g.Sigmas, func(c *Cell) *float64 { return &c.Sigma })
	cells = expandCells(cells, g.Recipes, func(c *Cell) *train.Recipe { return &c.Recipe })
	cells = expandCells(cells, g.TrainRows, func(c *Cell) *int { return &c.TrainRows })
	hasEnsemble := slices.ContainsFunc(g.Methods, isPaperEnsemble)
	var withMembers []Cell
	for i, cell := range cells {
		memberCounts := g.Members
		if hasEnsemble && !isPaperEnsemble(cell.Method) {
			memberCounts = nil
		}
		ofCell := expandCells(cells[i:i+1], memberCounts, func(c *Cell) *int { return &c.Members })
		withMembers = append(withMembers, ofCell...)
	}
	return expandCells(withMembers, g.Epochs, func(c *Cell) *int { return &c.Epochs })
}

func (g Grid) withPaperDefaults() Grid {
	if len(g.Methods) == 0 {
		g.Methods = []method.Method{method.DeepEnsemble{}, method.Evidential{}}
	}
	if len(g.Data) == 0 {
		g.Data = []synth.Source{synth.Lines, synth.Galaxies}
	}
	if len(g.Injects) == 0 {
		g.Injects = []synth.Noise{synth.Output, synth.Input}
	}
	if len(g.Sigmas) == 0 {
		g.Sigmas = []float64{lowNoise, mediumNoise, highNoise}
	}
	return g
}

// expandCells returns a copy of each cell for each value of one field, or cells if there are no values.
func expandCells[T any](cells []Cell, values []T, field func(*Cell) *T) []Cell {
	if len(values) == 0 {
		return cells
	}
	expanded := make([]Cell, 0, len(cells)*len(values))
	for _, cell := range cells {
		for _, value := range values {
			*field(&cell) = value
			expanded = append(expanded, cell)
		}
	}
	return expanded
}

// isPaperEnsemble reports whether the paper's recipe trains several networks of m. Nil is the deep ensemble.
func isPaperEnsemble(m method.Method) bool { return m == nil || m.Describe().PaperMembers > 1 }

// ParseGrid returns the grid of the named built-in methods, data and injections. A repeated value counts once.
func ParseGrid(methods, sources, injects []string, sigmas []float64) (g Grid, err error) {
	g.Sigmas = group.Distinct(sigmas, func(sigma float64) float64 { return sigma })
	g.Methods, err = parseDistinct(methods, method.Parse, func(m method.Method) string { return m.Describe().Name })
	if err != nil {
		return g, err
	}
	if g.Data, err = parseDistinct(sources, synth.ParseSource, synth.Source.Name); err != nil {
		return g, err
	}
	g.Injects, err = parseDistinct(injects, synth.ParseNoise, synth.Noise.Name)
	return g, err
}

func parseDistinct[T any](names []string, parse func(string) (T, error), canonicalName func(T) string) ([]T, error) {
	values := make([]T, len(names))
	for i, name := range names {
		var err error
		if values[i], err = parse(name); err != nil {
			return nil, err
		}
	}
	return group.Distinct(values, canonicalName), nil
}

// ParseRecipe returns the recipe with the given name, in either case. Unlike a [Cell], it has no default.
func ParseRecipe(name string) (train.Recipe, error) {
	if name == "" {
		return "", fmt.Errorf("the recipe is empty: use %s or %s", train.Paper, train.Recommended)
	}
	plan, err := train.Recipe(name).Plan(method.DeepEnsemble{})
	return plan.Recipe, err
}
