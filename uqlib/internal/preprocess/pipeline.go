package preprocess

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/table"
)

// Pipeline encodes a table's columns as network inputs, and detects rows outside the training distribution.
// It is plain data that does not change after [Prepare]. Its JSON and [Pipeline.Arrays] together store it.
type Pipeline struct {
	Numbers    []Number   `json:"numbers,omitempty"`
	Categories []Category `json:"categories,omitempty"`
	Images     []Image    `json:"images,omitempty"`
	// FeaturesAsChannels makes each feature beside images a constant channel, as version 1 models expect.
	FeaturesAsChannels bool `json:"features_as_channels,omitempty"`

	Targets []TargetColumn `json:"targets"`
	// WeightName names the column of weights, or is empty.
	WeightName string `json:"weight_name,omitempty"`
	// Missing lists numbers that mean a missing value in any column.
	Missing []float64 `json:"missing,omitempty"`

	// Order is nil if no column orders the rows in time.
	Order    *Order   `json:"order,omitempty"`
	Detector Detector `json:"detector"`
}

// Layout describes an encoded row: FeatureCount features, then the pixels.
type Layout struct {
	// The first NumericCount features are standardised numbers. The others are indicators and category effects.
	NumericCount, FeatureCount int
	// ImageShape is [channels, height, width], or nil without images.
	ImageShape []int
}

// Width returns the number of values in a row.
func (l Layout) Width() int {
	if l.ImageShape == nil {
		return l.FeatureCount
	}
	return l.FeatureCount + l.ImageShape[0]*l.ImageShape[1]*l.ImageShape[2]
}

// Layout describes the rows that [Pipeline.Encode] returns.
func (p *Pipeline) Layout() (l Layout) {
	for _, n := range p.Numbers {
		l.NumericCount++
		l.FeatureCount += 1 + n.indicatorCount()
		if n.Error != nil {
			l.NumericCount++
			l.FeatureCount += 1 + n.Error.indicatorCount()
		}
	}
	for _, c := range p.Categories {
		l.FeatureCount += c.Width
	}
	if len(p.Images) == 0 {
		return l
	}
	channelCount := 0
	for _, m := range p.Images {
		channelCount += m.Shape[0]
	}
	height, width := p.Images[0].encodedSize()
	if p.FeaturesAsChannels {
		return Layout{ImageShape: []int{l.FeatureCount + channelCount, height, width}}
	}
	l.ImageShape = []int{channelCount, height, width}
	return l
}

// InputNames lists the columns that [Pipeline.Read] requires, each once.
func (p *Pipeline) InputNames() (names []string) {
	for _, n := range p.Numbers {
		names = append(names, n.Name)
	}
	for _, c := range p.Categories {
		names = append(names, c.Name)
	}
	for _, m := range p.Images {
		names = append(names, m.Name)
	}
	for _, n := range p.Numbers {
		if n.Error != nil && !slices.Contains(names, n.Error.Name) {
			names = append(names, n.Error.Name)
		}
	}
	return names
}

// Inputs holds a table's parsed input columns, in the order of a [Pipeline]'s encoders.
type Inputs struct {
	// HasMissing reports, for each row, whether a number or a category is missing.
	HasMissing []bool

	// A number without an error bar has nil errors.
	numbers, errors [][]float64
	levels          [][]int32
	// outOfFoldEffects, for training rows only, replaces the lookup in [Category.Effects].
	outOfFoldEffects [][]float32
	// pixels are downsampled and scaled.
	pixels [][]float32
	// times is nil if the table lacks the column of [Pipeline.Order].
	times []float64
}

// Len returns the row count.
func (in *Inputs) Len() int { return len(in.HasMissing) }

// Read finds the input columns of t by name, and parses them.
func (p *Pipeline) Read(t *table.Table) (*Inputs, error) {
	names := p.InputNames()
	columns, err := t.Select(names...)
	if err != nil {
		return nil, err
	}
	in := &Inputs{HasMissing: make([]bool, t.Len())}
	for j := range p.Numbers {
		n := &p.Numbers[j]
		values, err := n.readValues(columns[j], p.Missing)
		var sigmas []float64
		if err == nil && n.Error != nil {
			sigmas, err = n.readErrors(columns[slices.Index(names, n.Error.Name)], values, p.Missing)
		}
		if err != nil {
			return nil, err
		}
		for row, v := range values {
			in.HasMissing[row] = in.HasMissing[row] || math.IsNaN(v)
		}
		in.numbers, in.errors = append(in.numbers, values), append(in.errors, sigmas)
	}
	columns = columns[len(p.Numbers):]
	for j := range p.Categories {
		labels, err := readCategoryLabels(columns[j], p.Missing)
		if err != nil {
			return nil, err
		}
		for row, label := range labels {
			in.HasMissing[row] = in.HasMissing[row] || label == ""
		}
		in.levels = append(in.levels, p.Categories[j].findLevels(columns[j], labels))
	}
	columns = columns[len(p.Categories):]
	for j, m := range p.Images {
		pixels, err := m.readPixels(t, columns[j])
		if err != nil {
			return nil, err
		}
		in.pixels = append(in.pixels, pixels)
	}
	if p.Order != nil && t.Has(p.Order.Name) {
		// An error has been reported above if the column is an input. Otherwise it must not stop the prediction.
		in.times, _ = p.Order.readTimes(t, p.Missing)
	}
	return in, nil
}

// retainRows removes all rows but the given ones, which must ascend.
func (in *Inputs) retainRows(rows []int) {
	if len(rows) == in.Len() {
		return
	}
	for j := range in.numbers {
		in.numbers[j] = crossfit.SelectRows(in.numbers[j], rows)
		in.errors[j] = crossfit.SelectRows(in.errors[j], rows)
	}
	for j := range in.levels {
		in.levels[j] = crossfit.SelectRows(in.levels[j], rows)
	}
	for j, pixels := range in.pixels {
		size := len(pixels) / in.Len()
		for i, row := range rows {
			copy(pixels[i*size:], pixels[row*size:][:size])
		}
		in.pixels[j] = pixels[:len(rows)*size]
	}
	in.HasMissing = crossfit.SelectRows(in.HasMissing, rows)
}

// Encode returns the given rows as [Pipeline.Layout] describes. draw, unless nil, replaces what is uncertain in them.
func (p *Pipeline) Encode(in *Inputs, rows []int, draw *Draw) []float32 {
	layout := p.Layout()
	x := make([]float32, 0, len(rows)*layout.Width())
	var features []float32
	for _, row := range rows {
		features = p.appendFeatures(features[:0], in, row, draw)
		if p.FeaturesAsChannels {
			for _, v := range features {
				for range layout.ImageShape[1] * layout.ImageShape[2] {
					x = append(x, v)
				}
			}
		} else {
			x = append(x, features...)
		}
		for _, pixels := range in.pixels {
			size := len(pixels) / in.Len()
			x = append(x, pixels[row*size:][:size]...)
		}
	}
	return x
}

// appendFeatures appends a row's numbers, each after its error bar, then its categories, then the numbers' indicators.
func (p *Pipeline) appendFeatures(x []float32, in *Inputs, row int, draw *Draw) []float32 {
	for j := range p.Numbers {
		n, v := &p.Numbers[j], in.numbers[j][row]
		if n.Error != nil {
			x = append(x, float32(n.Error.scaleClamped(in.errors[j][row])))
		}
		switch {
		case draw != nil && n.isMarginalized(v):
			x = append(x, float32(draw.scaledValues[j]))
		case !n.isMeasurement(v):
			x = append(x, 0)
		case draw != nil && n.Error != nil:
			x = append(x, float32(n.Scaler.scale(v+draw.normals[j]*n.Error.excessSigma(in.errors[j][row]))))
		default:
			x = append(x, float32(n.Scaler.scale(v)))
		}
	}
	for j := range p.Categories {
		c, level := &p.Categories[j], int(in.levels[j][row])
		switch {
		case in.outOfFoldEffects != nil && c.Effects != nil:
			x = append(x, in.outOfFoldEffects[j][row*c.Width:][:c.Width]...)
		case draw != nil && level == unseenLevel:
			x = c.appendLevel(x, draw.levels[j])
		default:
			x = c.appendLevel(x, level)
		}
	}
	for j := range p.Numbers {
		n, v := &p.Numbers[j], in.numbers[j][row]
		x = n.appendIndicators(x, v, math.IsNaN(v) && (draw == nil || !n.isMarginalized(v)))
		if n.Error != nil {
			sigma := in.errors[j][row]
			x = n.Error.appendIndicators(x, sigma, math.IsNaN(sigma) && n.isMeasurement(v))
		}
	}
	return x
}

const referencesArrayName = "preprocess/references"

// Arrays returns the bulk numbers that the JSON omits. Their names start with "preprocess/".
func (p *Pipeline) Arrays() fileformat.Arrays {
	return fileformat.Arrays{referencesArrayName: p.Detector.References}
}

// Restore completes a Pipeline that was decoded from JSON, and checks every size that its methods rely on.
// It ignores the arrays that [Pipeline.Arrays] does not name.
func (p *Pipeline) Restore(arrays fileformat.Arrays) error {
	if references := arrays[referencesArrayName]; len(references) > 0 {
		p.Detector.References = references
	}
	if len(p.InputNames()) == 0 || len(p.Targets) == 0 {
		return errors.New("it has no input or no target")
	}
	for _, n := range p.Numbers {
		if n.MissingCount < 0 || n.Error != nil && n.Error.MissingCount < 0 {
			return fmt.Errorf("column %q has a negative missing count", n.Name)
		}
	}
	for _, c := range p.Categories {
		if len(c.Levels) == 0 || len(c.Counts) != len(c.Levels) ||
			slices.Min(c.Counts) < 1 || slices.Max(c.Counts) > MaxValues {
			return fmt.Errorf("column %q does not have a valid count for each of its %d levels", c.Name, len(c.Levels))
		}
		if c.Width < 1 || c.Width > max(len(c.Levels), len(c.Effects)) ||
			c.Effects != nil && len(c.Effects) != c.Width*len(c.Levels) {
			return fmt.Errorf("column %q has width %d for %d levels and %d effects",
				c.Name, c.Width, len(c.Levels), len(c.Effects))
		}
	}
	for _, m := range p.Images {
		if len(m.Shape) != 3 || slices.Min(m.Shape) < 1 || slices.Max(m.Shape) > table.MaxImageValues ||
			len(m.Scalers) != m.Shape[0] || !slices.Equal(m.Shape[1:], p.Images[0].Shape[1:]) {
			return fmt.Errorf("column %q has the invalid image shape %v for %d scalers", m.Name, m.Shape, len(m.Scalers))
		}
	}
	if p.FeaturesAsChannels && len(p.Images) == 0 {
		return errors.New("it has features as channels but no images")
	}
	return p.Detector.checkSizes(len(p.listFeatureColumns()))
}
