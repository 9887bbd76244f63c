// Package crossfit splits rows into folds whose held-out rows resemble new rows.
package crossfit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Fold holds the row indices that one group of networks trains on, and those that evaluate it.
// The two lists ascend, and share no row and no group.
type Fold struct {
	Training []int
	HeldOut  []int
	// Deployed reports whether the fold's networks predict new rows. Forward-validation folds are not deployed.
	Deployed bool
}

// Options describe the rows and the requested folds.
type Options struct {
	// Groups holds a non-negative group index for each row. At least two indices must differ.
	Groups []int
	// Times, unless nil, holds each row's time and requests forward validation. A row with NaN is never held out.
	Times []float64
	// FoldCount is the maximum number of folds with held-out rows. Too few groups or distinct times give fewer.
	FoldCount int
	// HeldOutFraction is the fraction of rows that one fold holds out.
	// With 0, the folds together hold out all rows, or the later half if Times is set.
	HeldOutFraction float64
	Seed            uint64
}

// Split returns the folds. No row is held out twice.
//
// With Times, each fold trains only on rows earlier than its held-out rows. One more fold follows, the only
// deployed one, which trains on all rows and holds out none. If the times admit no such fold, they are ignored.
func Split(o Options) []Fold {
	if folds := splitForward(o); len(folds) > 0 {
		return append(folds, Fold{Training: RowIndices(len(o.Groups)), Deployed: true})
	}
	return splitRandomly(o)
}

// splitRandomly assigns whole groups to parts of about equal row count, and holds out one part in each fold.
func splitRandomly(o Options) []Fold {
	sizes := make([]int, slices.Max(o.Groups)+1)
	for _, group := range o.Groups {
		sizes[group]++
	}
	order := rand.New(rand.NewPCG(o.Seed, 0)).Perm(len(sizes))
	order = slices.DeleteFunc(order, func(group int) bool { return sizes[group] == 0 })
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })

	partCount := o.FoldCount
	if o.HeldOutFraction > 0 {
		partCount = max(partCount, int(math.Round(1/o.HeldOutFraction)))
	}
	partSizes := make([]int, min(max(partCount, 2), len(order)))
	partOfGroup := make([]int, len(sizes))
	for _, group := range order {
		smallest := slices.Index(partSizes, slices.Min(partSizes))
		partOfGroup[group] = smallest
		partSizes[smallest] += sizes[group]
	}

	folds := make([]Fold, min(o.FoldCount, len(partSizes)))
	for part := range folds {
		fold := &folds[part]
		fold.Deployed = true
		for row, group := range o.Groups {
			if partOfGroup[group] == part {
				fold.HeldOut = append(fold.HeldOut, row)
			} else {
				fold.Training = append(fold.Training, row)
			}
		}
	}
	return folds
}

// splitForward holds out consecutive time intervals that end at the last time. Equal times share an interval.
func splitForward(o Options) (folds []Fold) {
	const maxTotalFraction = 0.5
	times := slices.DeleteFunc(slices.Clone(o.Times), math.IsNaN)
	if len(times) == 0 {
		return nil
	}
	slices.Sort(times)
	fraction := min(cmp.Or(o.HeldOutFraction, 1), maxTotalFraction/float64(o.FoldCount))
	var boundaries []float64
	for k := o.FoldCount; k > 0; k-- {
		heldOutCount := int(math.Ceil(float64(k) * fraction * float64(len(times))))
		boundaries = append(boundaries, times[len(times)-heldOutCount])
	}
	boundaries = append(slices.Compact(boundaries), math.Inf(1))
	for k, start := range boundaries[:len(boundaries)-1] {
		var fold Fold
		for row, time := range o.Times {
			if math.IsNaN(time) || time < start {
				fold.Training = append(fold.Training, row)
			} else if time < boundaries[k+1] {
				fold.HeldOut = append(fold.HeldOut, row)
			}
		}
		if fold = separateGroups(fold, o.Groups, k); len(fold.Training) > 0 && len(fold.HeldOut) > 0 {
			folds = append(folds, fold)
		}
	}
	return folds
}

// separateGroups removes the held-out groups from the training rows. If that would remove over half of them, as in
// panel data, only the groups whose index has the parity of foldIndex stay held out.
func separateGroups(fold Fold, groups []int, foldIndex int) Fold {
	excludeGroups := func(heldOut []int) []int {
		isHeldOut := map[int]bool{}
		for _, row := range heldOut {
			isHeldOut[groups[row]] = true
		}
		return slices.DeleteFunc(slices.Clone(fold.Training), func(row int) bool { return isHeldOut[groups[row]] })
	}
	training := excludeGroups(fold.HeldOut)
	if 2*len(training) < len(fold.Training) {
		fold.HeldOut = slices.DeleteFunc(fold.HeldOut, func(row int) bool { return groups[row]%2 != foldIndex%2 })
		training = excludeGroups(fold.HeldOut)
	}
	return Fold{Training: training, HeldOut: fold.HeldOut}
}

// EpochRows returns the rows of each member's epoch, fold after fold. All lists have one length, a multiple of
// batchSize. The rows of a small table repeat, since each epoch has a fixed cost.
func EpochRows(folds []Fold, membersPerFold, batchSize int) (lists [][]int32) {
	const minStepsPerEpoch = 40
	maxRowCount := 0
	for _, fold := range folds {
		maxRowCount = max(maxRowCount, len(fold.Training))
	}
	repeatCount := max(minStepsPerEpoch*batchSize/maxRowCount, 1)
	stepCount := (maxRowCount*repeatCount + batchSize - 1) / batchSize
	for _, fold := range folds {
		rows := make([]int32, stepCount*batchSize)
		for i := range rows {
			rows[i] = int32(fold.Training[i%len(fold.Training)])
		}
		lists = append(lists, slices.Repeat([][]int32{rows}, membersPerFold)...)
	}
	return lists
}

// RowIndices returns 0, 1, … rowCount − 1.
func RowIndices(rowCount int) []int {
	rows := make([]int, rowCount)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// SelectRows returns values[row] for each of rows, or nil if values is nil.
func SelectRows[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	selected := make([]T, len(rows))
	for i, row := range rows {
		selected[i] = values[row]
	}
	return selected
}
