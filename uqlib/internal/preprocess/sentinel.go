package preprocess

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

// SentinelError reports a repeated target value, set apart from the others, that may or may not mean "missing".
type SentinelError struct {
	Path, Column string
	Value        float64
	// Count is the number of rows with Value. Low and High bound the column's other values.
	Count     int
	Low, High float64
}

// Description states the finding without a remedy.
func (e *SentinelError) Description() string {
	return fmt.Sprintf("%s: the target %q is exactly %s in %d of its rows, far from its other values (%.6g to %.6g)",
		e.Path, e.Column, formatNumber(e.Value), e.Count, e.Low, e.High)
}

func (e *SentinelError) Error() string {
	return e.Description() + ": list it in Options.Missing if it means a missing value, or set Options.KeepWild"
}

func formatNumber(v float64) string {
	const maxPlainMagnitude = 1e15
	if math.Abs(v) < maxPlainMagnitude {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// customarySentinels mean "missing" wherever they are set apart from a target's other values.
var customarySentinels = []float64{99, -99, -999, -9999}

var allNinesPattern = regexp.MustCompile(`^-?99+(\.9+)?$|^-?9\.99+$`)

// level is a distinct value with its number of occurrences.
type level struct {
	value float64
	count int
}

// findSentinels returns the exact values, other than 0, that repeat and are set apart from the rest of a column.
// A value such as −9999 needs a smaller gap than others, and need not repeat. NaNs in values are ignored.
func findSentinels(values []float64) (sentinels []float64) {
	const maxPassCount = 4 // Two for each end.
	var levels []level
	for _, v := range slices.Sorted(slices.Values(dropMissing(values))) {
		if len(levels) == 0 || levels[len(levels)-1].value != v {
			levels = append(levels, level{value: v})
		}
		levels[len(levels)-1].count++
	}
	for range maxPassCount {
		found, levelCount := findLeadingSentinels(levels)
		sentinels = append(sentinels, found...)
		levels = levels[levelCount:]
		slices.Reverse(levels)
	}
	slices.Sort(sentinels)
	return sentinels
}

// findLeadingSentinels searches the first few of levels, which ascend or descend, for sentinels that a gap separates
// from the others. levelCount is the number of levels before that gap.
func findLeadingSentinels(levels []level) (sentinels []float64, levelCount int) {
	const (
		maxLeadingCount = 3
		// The gap is compared with the largest spacing among the nearest neighborCount levels beyond it.
		neighborCount      = 10
		strictSpacingRatio = 20
		weakSpacingRatio   = 3
		minSpanFraction    = 0.25
		// The levels of a design are spaced irregularly, so among few levels the gap must also exceed their span.
		maxDesignLevelCount = 20
		designSpanRatio     = 3
	)
	for levelCount = 1; levelCount <= min(maxLeadingCount, len(levels)-2); levelCount++ {
		rest := levels[levelCount:]
		edge := levels[levelCount-1].value
		gap := math.Abs(rest[0].value - edge)
		span := math.Abs(rest[len(rest)-1-len(rest)/10].value - rest[0].value)
		spacing := 0.0
		for i := range min(neighborCount, max(len(rest)/2, 1)) {
			spacing = max(spacing, math.Abs(rest[i+1].value-rest[i].value))
		}
		isOnlyNegative := edge < 0 && rest[0].value >= 0
		if gap < minSpanFraction*span && !isOnlyNegative {
			continue
		}
		isDistant := gap > strictSpacingRatio*spacing && (len(rest) > maxDesignLevelCount || gap > designSpanRatio*span)
		for _, l := range levels[:levelCount] {
			isSentinel := isDistant && l.count > 1 && len(rest) > 2
			if allNinesPattern.MatchString(formatNumber(l.value)) {
				isSentinel = isDistant || l.count > 1 && (gap > weakSpacingRatio*spacing || isOnlyNegative)
			}
			if isSentinel && l.value != 0 {
				sentinels = append(sentinels, l.value)
			}
		}
		if sentinels != nil {
			return sentinels, levelCount
		}
	}
	return nil, 0
}

// maskValues replaces each occurrence of the masked values by NaN, and returns the number replaced.
func maskValues(values, masked []float64) (count int) {
	if len(masked) == 0 {
		return 0
	}
	for i, v := range values {
		if slices.Contains(masked, v) {
			values[i] = math.NaN()
			count++
		}
	}
	return count
}

func isAmbiguousSentinel(v float64) bool { return !slices.Contains(customarySentinels, v) }

// MaskCustomarySentinels replaces 99, −99, −999 and −9999 by NaN where they are set apart from the other values.
// It returns the number replaced.
func MaskCustomarySentinels(values []float64) (count int) {
	if !slices.ContainsFunc(values, func(v float64) bool { return !isAmbiguousSentinel(v) }) {
		return 0
	}
	return maskValues(values, slices.DeleteFunc(findSentinels(values), isAmbiguousSentinel))
}
