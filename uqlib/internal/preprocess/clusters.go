package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
)

// clusterProbeCount is the number of sampled rows that are compared with all others.
const clusterProbeCount = 200

// findReplicateClusters groups rows whose features are equal or form tight clusters. It returns nil unless there are
// many such groups, a design or rounding does not explain them, and their rows have similar targets.
// scores holds each target's normal scores.
func findReplicateClusters(features, scores [][]float64) []int {
	if len(features) == 0 {
		return nil
	}
	scaled := make([][]float64, len(features))
	scalers := make([]Scaler, len(features))
	for j, column := range features {
		scalers[j] = fitColumnScaler(dropMissing(column))
	}
	points := newPointSet(features, scalers)
	equalGroups := groupEqualRows(features)
	distinctPoints := points.selectPoints(listFirstRows(equalGroups))
	if radius, ok := findClusterRadius(distinctPoints); ok {
		for j, column := range features {
			scaled[j] = scalers[j].scaleAll(column)
		}
		groups := crossfit.SelectRows(linkClusters(distinctPoints, radius), equalGroups)
		tolerance := radius / math.Sqrt(float64(points.dimension))
		if hasManyReplicates(groups) && !areTiesExpected(scaled, listFirstRows(groups), tolerance) &&
			haveSimilarTargets(points, groups, scores) {
			return groups
		}
	}
	if hasManyReplicates(equalGroups) && !areTiesExpected(features, listFirstRows(equalGroups), 0) &&
		haveSimilarTargets(points, equalGroups, scores) {
		return equalGroups
	}
	return nil
}

// findClusterRadius searches for a radius within which many points have neighbors, while the shell from there to
// about 2.4 times that radius is empty. Uniformly random points have such a shell in at most 20% of cases.
func findClusterRadius(points pointSet) (radius float64, ok bool) {
	const (
		// The leading bits of a squared distance index bins of a quarter octave of distance.
		binShift            = 22
		binCount            = 1 << (31 - binShift)
		shellBinCount       = 5
		minIsolatedFraction = 0.4
	)
	probes := sampleRows(points.count(), clusterProbeCount)
	var isolatedCounts [binCount]int
	for _, probe := range probes {
		var histogram [binCount + shellBinCount]int
		for index := range points.count() {
			if index != probe {
				squared := computeSquaredDistance(points.at(probe), points.at(index), math.MaxFloat32)
				histogram[math.Float32bits(squared)>>binShift]++
			}
		}
		neighborCount := 0
		for bin := range binCount {
			if neighborCount += histogram[bin]; float64(neighborCount) > maxGroupFraction*float64(points.count()) {
				break
			}
			if neighborCount > 0 && slices.Max(histogram[bin+1:][:shellBinCount]) == 0 {
				isolatedCounts[bin]++
			}
		}
	}
	maxCount := slices.Max(isolatedCounts[:])
	bestBin := slices.Index(isolatedCounts[:], maxCount)
	radius = math.Sqrt(float64(math.Float32frombits(uint32(bestBin+1) << binShift)))
	return radius, float64(maxCount) >= minIsolatedFraction*float64(len(probes))
}

// indexedPoint is an element of a vantage-point tree.
type indexedPoint struct {
	index  int
	values []float32
}

func (p *indexedPoint) Distance(other vptree.Comparable) float64 {
	return math.Sqrt(float64(computeSquaredDistance(p.values, other.(*indexedPoint).values, math.MaxFloat32)))
}

// linkClusters returns a cluster index for each point, in order of first occurrence. Each point that has no cluster
// yet starts one, with the unassigned points near it.
func linkClusters(points pointSet, radius float64) []int {
	const reachMultiple = 1.5 // Reaches into the empty shell.
	elements := make([]vptree.Comparable, points.count())
	for index := range elements {
		elements[index] = &indexedPoint{index, points.at(index)}
	}
	tree, _ := vptree.New(slices.Clone(elements), 0, rand.NewPCG(0, 0)) // It refuses only infinite distances.
	leaders := make([]int, len(elements))
	isAssigned := make([]bool, len(elements))
	for leader, element := range elements {
		if isAssigned[leader] {
			continue
		}
		leaders[leader], isAssigned[leader] = leader, true
		neighbors := vptree.NewDistKeeper(reachMultiple * radius)
		tree.NearestSet(neighbors, element)
		for _, neighbor := range neighbors.Heap {
			if point, ok := neighbor.Comparable.(*indexedPoint); ok && !isAssigned[point.index] {
				leaders[point.index], isAssigned[point.index] = leader, true
			}
		}
	}
	return indexKeys(len(leaders), func(index int) int { return leaders[index] })
}

// hasManyReplicates reports whether many groups have several rows, and together a sizeable fraction of all rows.
func hasManyReplicates(groups []int) bool {
	const minRowFraction = 0.15
	var groupCount, rowCount int
	for _, rows := range listGroupRows(splitLargeGroups(groups, maxGroupFraction)) {
		if len(rows) > 1 {
			groupCount++
			rowCount += len(rows)
		}
	}
	return groupCount >= minDetectedGroupCount && float64(rowCount) >= minRowFraction*float64(len(groups))
}

// areTiesExpected reports whether the given rows, one for each group, fill so much of a grid that a new row would
// often equal one of them, as in a factorial design or rounded data. Values within tolerance count as equal.
func areTiesExpected(columns [][]float64, rows []int, tolerance float64) bool {
	const minExpectedTieCount = 0.25
	expectedTieCount := float64(len(rows))
	for _, column := range columns {
		expectedTieCount *= estimateTieProbability(crossfit.SelectRows(column, rows), tolerance)
	}
	return expectedTieCount > minExpectedTieCount
}

// estimateTieProbability returns the fraction of pairs of values that lie within tolerance. For evenly spaced levels
// it is at least 1 over their count. It reorders values.
func estimateTieProbability(values []float64, tolerance float64) float64 {
	const maxLatticeStepRatio = 1.5
	count := float64(len(values))
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	missingCount := count - float64(len(values))
	tieCount := missingCount * (missingCount - 1) / 2
	var steps []float64
	start := 0
	for i, v := range values {
		for v-values[start] > tolerance {
			start++
		}
		tieCount += float64(i - start)
		if start == i && i > 0 {
			steps = append(steps, v-values[i-1])
		}
	}
	if len(steps) == 0 {
		return 1
	}
	probability := tieCount / (count * (count - 1) / 2)
	if slices.Sort(steps); steps[len(steps)/3] < maxLatticeStepRatio*steps[0] {
		return max(probability, 1/float64(len(steps)+1))
	}
	return probability
}

// haveSimilarTargets reports whether, for some target, a row is clearly closer to another row of its group than to
// the nearest row outside it. Otherwise a replicate in training gives a held-out row no advantage.
func haveSimilarTargets(points pointSet, groups []int, scores [][]float64) bool {
	const maxVarianceRatio = 0.7
	members := listGroupRows(groups)
	replicates := slices.DeleteFunc(crossfit.RowIndices(len(groups)), func(row int) bool {
		return len(members[groups[row]]) == 1
	})
	withinSquares, betweenSquares := make([]float64, len(scores)), make([]float64, len(scores))
	for _, row := range crossfit.SelectRows(replicates, sampleRows(len(replicates), clusterProbeCount)) {
		group := members[groups[row]]
		partner := group[(slices.Index(group, row)+len(group)/2)%len(group)]
		neighbor, _ := points.findNearest(points.at(row), groups[row], groups)
		for j, y := range scores {
			if within, between := y[row]-y[partner], y[row]-y[neighbor]; !math.IsNaN(within + between) {
				withinSquares[j] += within * within
				betweenSquares[j] += between * between
			}
		}
	}
	for j := range scores {
		if withinSquares[j] < maxVarianceRatio*betweenSquares[j] {
			return true
		}
	}
	return false
}
