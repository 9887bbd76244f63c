package synth

import (
	"fmt"
	"math/rand/v2"
)

const (
	labelBinCount = 10

	// The paper's labels lie in [0, paperLabelLimit).
	paperLabelLimit = 2

	// Every hitRateCheckInterval draws, sampling fails if an unfilled bin has received fewer than 1 in maxDrawsPerHit.
	hitRateCheckInterval = 10_000
	maxDrawsPerHit       = 1000
)

// labelBins divides [low, high) into labelBinCount equal bins.
type labelBins struct{ low, high float64 }

// newLabelBins returns the bins of a [Selector], and nil for any other source.
func newLabelBins(source Source) *labelBins {
	selector, ok := source.(Selector)
	if !ok {
		return nil
	}
	low, high := selector.LabelRange()
	return &labelBins{low, high}
}

func (b labelBins) lowerEdge(bin int) float64 {
	return b.low + (b.high-b.low)*float64(bin)/labelBinCount
}

// findBin returns the index of the bin that contains y, and whether there is one.
func (b labelBins) findBin(y float64) (bin int, ok bool) {
	if !(y >= b.low && y < b.high) {
		return 0, false
	}
	return min(int((y-b.low)/(b.high-b.low)*labelBinCount), labelBinCount-1), true
}

// binQuota accepts labels until each bin has its target count. A nil binQuota accepts every label.
type binQuota struct {
	labelBins
	targetCounts, hitCounts [labelBinCount]int
	drawCount               int
}

// newBinQuota divides rowCount equally among bins. The remainder goes to randomly chosen bins.
func newBinQuota(bins *labelBins, rowCount int, rng *rand.Rand) *binQuota {
	if bins == nil {
		return nil
	}
	q := &binQuota{labelBins: *bins}
	for rank, bin := range rng.Perm(labelBinCount) {
		q.targetCounts[bin] = (rowCount + rank) / labelBinCount
	}
	return q
}

// acceptLabel counts label, which is rounded as it will be stored, and reports whether its bin had capacity for it.
func (q *binQuota) acceptLabel(label float32) (bool, error) {
	if q == nil {
		return true, nil
	}
	if q.drawCount++; q.drawCount%hitRateCheckInterval == 0 {
		if err := q.checkHitRates(); err != nil {
			return false, err
		}
	}
	bin, ok := q.findBin(float64(label))
	if !ok {
		return false, nil
	}
	q.hitCounts[bin]++
	return q.hitCounts[bin] <= q.targetCounts[bin], nil
}

func (q *binQuota) checkHitRates() error {
	for bin, hitCount := range q.hitCounts {
		if hitCount < q.targetCounts[bin] && hitCount < q.drawCount/maxDrawsPerHit {
			return fmt.Errorf(
				"only %d of %d labels fell in [%.4g, %.4g), too few to fill that bin: change the noise or the label range",
				hitCount, q.drawCount, q.lowerEdge(bin), q.lowerEdge(bin+1))
		}
	}
	return nil
}
