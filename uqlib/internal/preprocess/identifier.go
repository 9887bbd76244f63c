package preprocess

import (
	"math"
	"regexp"
	"slices"

	"github.com/deepuq/deepuq/uqlib/table"
)

// identifierKind says whether a column names rows instead of describing them.
type identifierKind int

const (
	notIdentifier identifierKind = iota
	// rowCounter numbers the rows.
	rowCounter
	// objectIdentifier names objects, each of which may have several rows.
	objectIdentifier
	// categoryCode has an identifier's name but few distinct values, such as a site_id of five sites.
	categoryCode
)

var identifierNamePattern = regexp.MustCompile(`[a-z]I[dD]$|(?i:(^|[\W_]|obj|row)id$|^id[\W_]|` +
	`^(index|unnamed: 0|name)$|` +
	`^(subject|patient|participant|individual|animal|specimen|sample|object|star|galaxy)([\W_]?(name|no|id))?$)`)

func hasIdentifierName(column *table.Column) bool {
	return column.Unnamed || identifierNamePattern.MatchString(column.Name)
}

// classifyIdentifier recognises row counters by their values alone, text that mostly differs from row to row, and
// text or integers under an identifier's name.
func classifyIdentifier(column *table.Column, rowCount int) identifierKind {
	switch column.Kind() {
	case table.KindText:
	case table.KindNumber:
		values, err := column.Values()
		if err != nil && hasIdentifierName(column) {
			break // Identifiers such as 12a among integers.
		}
		if err != nil || slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 }) {
			return notIdentifier
		}
		if isRowCounter(values) {
			return rowCounter
		}
		if !hasIdentifierName(column) {
			return notIdentifier
		}
	default:
		return notIdentifier
	}
	labels, err := column.Labels()
	if err != nil {
		return notIdentifier
	}
	counts := countLabels(labels)
	presentCount := rowCount - counts[""]
	delete(counts, "")
	switch {
	case 2*len(counts) > presentCount && len(counts) >= MinRows/2:
		return objectIdentifier
	case !hasIdentifierName(column):
		return notIdentifier
	case len(counts) >= minDetectedGroupCount:
		return objectIdentifier
	}
	return categoryCode
}

// isRowCounter reports whether integer values are all distinct and fill most of their range: a counter, possibly
// shuffled or with rows removed. Sorted values may be sparser, since chance does not sort a column.
func isRowCounter(values []float64) bool {
	const (
		maxMeanStep       = 1.5
		maxSortedMeanStep = 4
	)
	if len(values) < MinRows || slices.ContainsFunc(values, math.IsNaN) {
		return false
	}
	meanStep := (slices.Max(values) - slices.Min(values)) / float64(len(values)-1)
	if meanStep < 1 || meanStep > maxSortedMeanStep || meanStep > maxMeanStep && !slices.IsSorted(values) {
		return false
	}
	sorted := slices.Sorted(slices.Values(values))
	minStep := math.Inf(1)
	for i := range sorted[1:] {
		minStep = min(minStep, sorted[i+1]-sorted[i])
	}
	return minStep == 1
}

func countLabels(labels []string) map[string]int {
	counts := map[string]int{}
	for _, label := range labels {
		counts[label]++
	}
	return counts
}
