package score

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// MaxLabelBins is the number of labels that [BinLabels] gives a bin of their own.
const MaxLabelBins = 30

const missingLabel = "(missing)"

// Bin is a subset of the rows, defined by the values of one column. Score it with [Evaluation.Rows].
type Bin struct {
	Label string `json:"label"`
	// Min and Max are the range of the values in a bin of numbers, and otherwise nil.
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Indices []int    `json:"-"`
}

// BinValues divides rows into at most binCount bins of ascending values and about equal size. Equal values stay in
// one bin, and up to binCount distinct values each get their own. Values that are not finite form one more bin.
func BinValues(values []float64, binCount int) ([]Bin, error) {
	if binCount < 1 {
		return nil, fmt.Errorf("the bin count is %d: give at least 1", binCount)
	}
	sorted := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !isFinite(value) })
	slices.Sort(sorted)
	maxima := slices.Compact(slices.Clone(sorted))
	if len(maxima) > binCount {
		maxima = maxima[:0]
		for start := 0; start < len(sorted); { // After a long tie, the remaining bins share the remaining rows.
			size := max((len(sorted)-start)/(binCount-len(maxima)), 1)
			maximum := sorted[start+size-1]
			maxima = append(maxima, maximum)
			for start < len(sorted) && sorted[start] <= maximum {
				start++
			}
		}
	}
	bins := make([]Bin, len(maxima))
	missing := Bin{Label: missingLabel}
	for row, value := range values {
		if !isFinite(value) {
			missing.Indices = append(missing.Indices, row)
			continue
		}
		index, _ := slices.BinarySearch(maxima, value)
		bins[index].Indices = append(bins[index].Indices, row)
	}
	start := 0
	for i := range bins {
		bins[i].Min, bins[i].Max = new(sorted[start]), new(maxima[i])
		start += len(bins[i].Indices)
	}
	LabelRanges(bins, selectNumberFormat(bins))
	if missing.Indices != nil {
		bins = append(bins, missing)
	}
	return bins, nil
}

// LabelRanges labels each bin of numbers with its range, in the given format.
func LabelRanges(bins []Bin, format func(value float64) string) {
	for i, bin := range bins {
		if bin.Min == nil {
			continue
		}
		if bins[i].Label = format(*bin.Min); *bin.Max > *bin.Min {
			bins[i].Label += " to " + format(*bin.Max)
		}
	}
}

// selectNumberFormat returns a format with enough significant digits to resolve the narrowest bin.
func selectNumberFormat(bins []Bin) func(float64) string {
	const minDigits, maxDigits = 4, 15
	digits := minDigits
	for i, bin := range bins {
		width := *bin.Max - *bin.Min
		if width == 0 && i > 0 {
			width = *bin.Min - *bins[i-1].Max
		}
		if magnitude := max(math.Abs(*bin.Min), math.Abs(*bin.Max)); width > 0 && isFinite(width) {
			digits = max(digits, min(int(math.Ceil(math.Log10(magnitude/width)))+2, maxDigits))
		}
	}
	return func(value float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64) // It is a valid number.
		return fmt.Sprintf("%.15g", rounded)
	}
}

// BinLabels groups rows by their labels, in alphabetical order. Labels beyond the [MaxLabelBins] most frequent form one
// more bin, and so does the empty label.
func BinLabels(labels []string) (bins []Bin) {
	indices := map[string][]int{}
	for row, label := range labels {
		indices[label] = append(indices[label], row)
	}
	missing := indices[""]
	delete(indices, "")
	byFrequency := slices.SortedFunc(maps.Keys(indices), func(a, b string) int {
		return cmp.Or(len(indices[b])-len(indices[a]), cmp.Compare(a, b))
	})
	frequentCount := min(len(byFrequency), MaxLabelBins)
	for _, label := range slices.Sorted(slices.Values(byFrequency[:frequentCount])) {
		bins = append(bins, Bin{Label: label, Indices: indices[label]})
	}
	if rare := byFrequency[frequentCount:]; len(rare) > 0 {
		other := Bin{Label: fmt.Sprintf("(%d more)", len(rare))}
		for _, label := range rare {
			other.Indices = append(other.Indices, indices[label]...)
		}
		bins = append(bins, other)
	}
	if missing != nil {
		bins = append(bins, Bin{Label: missingLabel, Indices: missing})
	}
	return bins
}
