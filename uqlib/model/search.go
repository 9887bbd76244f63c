package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/calibrate"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/crossfit"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	// A trial trains one network in each fold, until the folds hold out minTrialRows.
	minTrialRows = 600
	// A more complex candidate must lower the mean NLL by minImprovement, and by requiredErrors standard errors.
	minImprovement, requiredErrors = 0.005, 0.5
	// minClimbGain is the fall in mean NLL for which the search tries the next higher level.
	minClimbGain = 0.02
	// searchEnd is the progress at the end of the search. Each trial takes trialProgress of what remains until then.
	searchEnd, trialProgress = 0.5, 0.3
)

// candidate is one choice of the settings that the held-out rows decide.
type candidate struct {
	embedding embedding
	// isConvolutional sends the pixels through convolutions.
	isConvolutional bool
	// transforms has an entry for each target.
	transforms []predict.Transform
	// level sets the training length and the weight decay; see maxLevel.
	level int
}

// trial is a candidate with the networks that evaluated it. They are the first members of its final ensemble.
type trial struct {
	candidate
	members []train.Member
	// losses holds each target's NLL on each of its held-out rows, and groups the rows' groups.
	losses [][]float64
	groups [][]int
	// err is set if the training failed, and the other results are then empty.
	err error
}

// measureGain returns the fall in mean NLL from baseline to t, and its standard error. The targets default to all.
func (t trial) measureGain(baseline trial, targets ...int) (gain, standardError float64) {
	if targets == nil {
		targets = crossfit.RowIndices(len(t.transforms))
	}
	if t.err != nil {
		return math.Inf(-1), 0
	}
	if baseline.err != nil {
		return math.Inf(1), 0
	}
	var groupGains []float64 // The rows of a group are not independent.
	groupIndices := map[int]int{}
	for _, j := range targets {
		for i, loss := range t.losses[j] {
			index, isKnown := groupIndices[t.groups[j][i]]
			if !isKnown {
				index = len(groupGains)
				groupIndices[t.groups[j][i]], groupGains = index, append(groupGains, 0)
			}
			groupGains[index] += (baseline.losses[j][i] - loss) / float64(len(t.losses[j])*len(targets))
		}
	}
	if len(groupGains) < 2 {
		return 0, 0
	}
	return floats.Sum(groupGains), stat.StdDev(groupGains, nil) * math.Sqrt(float64(len(groupGains)))
}

// improvesOn reports whether t is better than the simpler baseline by enough to prefer it.
func (t trial) improvesOn(baseline trial, targets ...int) bool {
	gain, standardError := t.measureGain(baseline, targets...)
	return gain > max(minImprovement, requiredErrors*standardError)
}

// searcher runs the trials of one search.
type searcher struct {
	*fitter
	progress float64
}

// search returns the trial with the lowest held-out NLL. It chooses one setting at a time: the targets' transforms,
// then the embedding, then the level. Every trial trains from scratch, since networks in the middle of a learning-rate
// cycle say little about their final loss.
func (f *fitter) search(ctx context.Context) (best trial, err error) {
	s := searcher{fitter: f}
	candidates, err := f.listCandidates()
	if err != nil {
		return best, err
	}
	candidates[0].level = initialLevel - 1
	lower, err := s.chooseTransforms(ctx, candidates[0])
	if err != nil {
		return best, err
	}
	trials := make([]trial, len(candidates))
	bestIndex := 0
	for index, c := range candidates {
		c.transforms, c.level = lower.transforms, initialLevel
		if trials[index], err = s.runTrial(ctx, c); err != nil {
			return best, err
		}
		if trials[index].improvesOn(trials[bestIndex]) {
			bestIndex = index
		}
	}
	switch best = trials[bestIndex]; {
	case !best.improvesOn(lower):
		best, err = s.descend(ctx, lower)
	case bestIndex == 0:
		best, err = s.ascend(ctx, best)
	default:
		best, err = s.chooseLevel(ctx, best, lower, trials[0])
	}
	return best, cmp.Or(err, best.err)
}

// chooseLevel tunes the level of a trial that beat the simplest candidate, whose trials are lower and simplest. If the
// latter is behind by less than it gained in one level, it only needs longer training, and is tuned too.
func (s *searcher) chooseLevel(ctx context.Context, start, lower, simplest trial) (trial, error) {
	best, err := s.ascend(ctx, start)
	if err == nil && best.level == start.level {
		best, err = s.descend(ctx, best)
	}
	lead, _ := best.measureGain(simplest)
	if gainPerLevel, _ := simplest.measureGain(lower); err != nil || lead > gainPerLevel {
		return best, err
	}
	if simplest, err = s.ascend(ctx, simplest); err != nil || !best.improvesOn(simplest) {
		return simplest, err
	}
	return best, nil
}

// listCandidates returns one for each way of presenting the inputs, cheapest first, without transforms and level.
func (f *fitter) listCandidates() (candidates []candidate, err error) {
	layout := f.schedule.layout
	if layout.ImageShape == nil {
		candidates = []candidate{{}}
		if f.schedule.binCount >= minBinCount {
			if bins := fitBins(f.dataset.X, layout, f.schedule.binCount); bins != nil {
				candidates = append(candidates, candidate{embedding: embedding{Bins: bins}})
			}
		}
		return candidates, nil
	}
	images := f.extractImages()
	projection, explainsLabels, err := train.FitProjection(
		f.options.Backend, images, nil, rand.New(rand.NewPCG(f.options.Seed, 0)))
	if projection != nil {
		candidates = append(candidates, candidate{embedding: embedding{Projection: projection}})
	}
	if images.Width() <= train.MaxSmallImageValues {
		candidates = append(candidates, candidate{})
	}
	if !explainsLabels {
		candidates = append(candidates, candidate{isConvolutional: true})
	}
	return candidates, err
}

// extractImages returns the pixels and the standardised labels, with 0 for a missing one.
func (f *fitter) extractImages() data.Set {
	layout := f.schedule.layout
	images := data.Set{Shape: layout.ImageShape, X: f.dataset.X}
	if layout.FeatureCount > 0 {
		images.X = make([]float32, 0, f.dataset.Len()*images.Width())
		for row := range slices.Chunk(f.dataset.X, layout.Width()) {
			images.X = append(images.X, row[layout.FeatureCount:]...)
		}
	}
	var linear candidate
	for _, transforms := range f.proposeTransforms() {
		linear.transforms = append(linear.transforms, transforms[0])
	}
	images.Y = f.newJob(linear).Train.Y
	return images
}

// proposeTransforms returns each target's alternatives. The first is linear.
func (f *fitter) proposeTransforms() (proposals [][]predict.Transform) {
	for _, t := range f.dataset.Targets {
		proposals = append(proposals, predict.ProposeTransforms(slices.DeleteFunc(slices.Clone(t.Values), math.IsNaN)))
	}
	return proposals
}

// chooseTransforms returns a trial of c in which each target has the transform with its own lowest loss.
func (s *searcher) chooseTransforms(ctx context.Context, c candidate) (trial, error) {
	proposals := s.proposeTransforms()
	var trials []trial
	for k := 0; slices.ContainsFunc(proposals, func(p []predict.Transform) bool { return k < len(p) }); k++ {
		c.transforms = nil
		for _, transforms := range proposals {
			c.transforms = append(c.transforms, transforms[min(k, len(transforms)-1)])
		}
		t, err := s.runTrial(ctx, c)
		if err != nil {
			return t, err
		}
		trials = append(trials, t)
	}
	c.transforms = make([]predict.Transform, len(proposals))
	for j := range proposals {
		best := trials[0]
		for _, t := range trials[1:] {
			if t.improvesOn(best, j) {
				best = t
			}
		}
		c.transforms[j] = best.transforms[j]
	}
	for _, t := range trials {
		if slices.EqualFunc(t.transforms, c.transforms, func(a, b predict.Transform) bool { return a.Kind == b.Kind }) {
			return t, nil
		}
	}
	return s.runTrial(ctx, c)
}

// ascend raises best's level for as long as that improves it clearly.
func (s *searcher) ascend(ctx context.Context, best trial) (trial, error) {
	for best.level < maxLevel {
		c := best.candidate
		c.level++
		higher, err := s.runTrial(ctx, c)
		if err != nil || !higher.improvesOn(best) {
			return best, err
		}
		gain, _ := higher.measureGain(best)
		if best = higher; gain < minClimbGain {
			break
		}
	}
	return best, nil
}

// descend lowers best's level until the higher of two levels improves on the lower.
func (s *searcher) descend(ctx context.Context, best trial) (trial, error) {
	for best.level > 0 {
		c := best.candidate
		c.level--
		lower, err := s.runTrial(ctx, c)
		if err != nil || best.improvesOn(lower) {
			return best, err
		}
		best = lower
	}
	return best, nil
}

func (s *searcher) runTrial(ctx context.Context, c candidate) (trial, error) {
	foldCount := 0
	for rowCount := 0; foldCount < len(s.folds) && rowCount < minTrialRows; foldCount++ {
		rowCount += len(s.folds[foldCount].HeldOut)
	}
	foldCount = max(foldCount, min(len(s.folds), 2))
	stage := progressRange{s.progress, s.progress + trialProgress*(searchEnd-s.progress), "choosing settings"}
	s.progress = stage.end
	job := s.addPlan(s.newJob(c), c, s.folds, foldCount, stage)
	t := trial{candidate: c, losses: make([][]float64, len(c.transforms))}
	networks, err := train.Fit(ctx, job)
	if errors.Is(err, train.ErrFailed) {
		t.err = err
		return t, nil
	} else if err != nil {
		return t, err
	}
	t.members = networks.Members
	heldOut, err := s.predictOutOfFold(ctx, job, c, networks, nil)
	for j, h := range heldOut {
		t.groups = append(t.groups, h.groups)
		if err == nil && len(h.y) >= calibrate.MinRows(DefaultLevel) {
			t.losses[j], err = computeLosses(h, c.transforms[j])
		}
	}
	return t, err
}

// computeLosses returns each row's NLL after calibration, in a form that is comparable between transforms.
func computeLosses(h heldOutRows, transform predict.Transform) ([]float64, error) {
	calibration, err := predict.Calibrate(h.transformed, h.predictions)
	if err != nil {
		return nil, err
	}
	losses, err := transform.LogLikelihoods(calibration.Apply(h.predictions), h.y)
	floats.Scale(-1, losses)
	return losses, err
}
