package calibrate

import (
	"fmt"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/score"
)

const (
	// levelTolerance is subtracted from a level before its rank is rounded up. It exceeds the rounding error of a
	// float64, so 0.07·100 gives rank 7 and not 8.
	levelTolerance = 1e-14
	// storedLevelCount is the number of evenly spaced levels whose order statistics are stored.
	storedLevelCount = 1000
	// tailRankDivisor spaces the stored ranks above the last of those levels: each is 1/20 further from the maximum.
	tailRankDivisor = 20
)

// OrderStatistics holds the sorted conformity scores of the calibration rows.
//
// Under 1,000 rows it stores them all. Otherwise it stores those of the levels 0.001, 0.002, … 0.999 and a geometric
// subset above, about 1,100 in all. Any other level uses the next higher one, which preserves the guarantee.
type OrderStatistics struct {
	RowCount int       `json:"rows"`
	Ranks    []int     `json:"ranks"`  // Ascending, counted from 1.
	Scores   []float64 `json:"scores"` // The score at each rank.
}

// MinRows returns the minimum number of calibration rows for a finite conformal interval at a level between 0 and 1.
// It is 9 for 0.9.
func MinRows(level float64) int {
	level -= levelTolerance
	return max(1, int(math.Ceil(level/(1-level))))
}

// CheckRowCount returns an error unless level is between 0 and 1, and rowCount is at least [MinRows] for it.
func CheckRowCount(rowCount int, level float64) error {
	if err := score.CheckLevel(level); err != nil {
		return err
	}
	if computeRank(rowCount, level) > rowCount {
		return fmt.Errorf(
			"%d calibration rows are too few for a %.10g%% interval: %d are needed, so add rows or lower the level",
			rowCount, 100*level, MinRows(level))
	}
	return nil
}

// computeRank returns ⌈(rowCount + 1)·level⌉.
func computeRank(rowCount int, level float64) int {
	return max(1, int(math.Ceil(float64(rowCount+1)*(level-levelTolerance))))
}

// newOrderStatistics sorts scores in place and stores a bounded number of them.
func newOrderStatistics(scores []float64) OrderStatistics {
	slices.Sort(scores)
	o := OrderStatistics{RowCount: len(scores)}
	for k := 1; k < storedLevelCount; k++ {
		o.Ranks = append(o.Ranks, min(computeRank(o.RowCount, float64(k)/storedLevelCount), o.RowCount))
	}
	for offset := 0; offset <= o.RowCount/storedLevelCount; offset += 1 + offset/tailRankDivisor {
		o.Ranks = append(o.Ranks, o.RowCount-offset)
	}
	slices.Sort(o.Ranks)
	o.Ranks = slices.Compact(o.Ranks)
	for _, rank := range o.Ranks {
		o.Scores = append(o.Scores, scores[rank-1])
	}
	return o
}

// Quantile returns the ⌈(n + 1)·level⌉-th smallest of the n scores. A new row's score is at most that with probability
// at least level. It returns an error if n is below [MinRows].
func (o OrderStatistics) Quantile(level float64) (float64, error) {
	count := len(o.Ranks)
	if count == 0 || count != len(o.Scores) || o.Ranks[count-1] != o.RowCount ||
		!slices.IsSorted(o.Ranks) || !slices.IsSorted(o.Scores) {
		return 0, errInvalidFit
	}
	if err := CheckRowCount(o.RowCount, level); err != nil {
		return 0, err
	}
	index, _ := slices.BinarySearch(o.Ranks, computeRank(o.RowCount, level))
	return o.Scores[index], nil
}
