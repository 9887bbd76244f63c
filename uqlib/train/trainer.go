package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
)

// trainer holds a job's compiled graphs and its data on the device. It is only read while members train.
type trainer struct {
	ensemble    *Ensemble // For its settings, not its members.
	batching    backend.BatchingConfig
	stepProgram program
	evaluator   *evaluator

	// x and y hold the training rows once for each of the variants that symmetries give.
	x, y, masks *tensors.Tensor
	sampler
	validationData
}

func newTrainer(job Job, ensemble *Ensemble) (t *trainer, err error) {
	b, train := job.Backend, ensemble.Scaling.apply(job.Train)
	t = &trainer{
		ensemble: ensemble.withoutMembers(), batching: b.For(ensemble.Architecture.Input), sampler: newSampler(job, ensemble),
	}
	t.stepProgram, err = loadOrCompile(b, ensemble, fmt.Sprint("train", t.setRowCount, t.variantCount, t.exampleCount),
		func(isShared bool) (program, error) {
			p, err := newProgram(b, t.ensemble.buildStepsGraph(b.Tuning))
			p.isShared = isShared
			return p, err
		})
	if err != nil {
		return t, err
	}
	if t.evaluator, err = newEvaluator(b, t.ensemble); err != nil {
		return t, err
	}
	if err := t.loadValidationData(train, job.Validation); err != nil {
		return t, err
	}
	if symmetries := job.activeSymmetries(); len(symmetries) > 0 {
		train = augmentDataset(job.Train, symmetries, ensemble.Scaling)
	}
	if t.x, err = uploadPersistentTensor(b, train.X, train.Width()); err != nil {
		return t, err
	}
	labels := packLabels(job, train, ensemble.Scaling)
	t.y, err = uploadPersistentTensor(b, labels, len(labels)/train.Len())
	if err != nil || job.Method.Describe().Dropout == 0 {
		return t, err
	}
	masks := ensemble.drawDropoutMasks(trainingMaskStream, trainingMaskCount)
	t.masks, err = uploadPersistentTensor(b, masks, ensemble.Architecture.HiddenUnits())
	return t, err
}

// packLabels returns the labels of the scaled and augmented set. If the job has weights or variances, each row's labels
// are followed by its weights and then its variances.
func packLabels(job Job, set data.Set, scaling Scaling) []float32 {
	if job.LabelWeights == nil && job.LabelVariances == nil {
		return set.Y
	}
	targets := set.Targets()
	packed := make([]float32, labelPartCount*len(set.Y))
	for index, label := range set.Y {
		target := index % targets
		weight, variance := job.getLabelMetadata(index%len(job.Train.Y), scaling.labelStandard(target).SD)
		for part, value := range [labelPartCount]float32{label, float32(weight), float32(variance)} {
			packed[labelPartCount*(index-target)+part*targets+target] = value
		}
	}
	return packed
}

// augmentDataset stacks one scaled copy of the set for each permutation of the input.
func augmentDataset(set data.Set, permutations [][]int32, scaling Scaling) (all data.Set) {
	variant := data.Set{Shape: set.Shape, Y: set.Y, X: make([]float32, 0, len(set.X))}
	for _, permutation := range permutations {
		variant.X = variant.X[:0]
		for input := range slices.Chunk(set.X, set.Width()) {
			for _, from := range permutation {
				variant.X = append(variant.X, input[from])
			}
		}
		scaled := scaling.apply(variant)
		if all.X == nil {
			all = data.Set{Shape: scaled.Shape, X: make([]float32, 0, len(scaled.X)*len(permutations))}
		}
		all.X, all.Y = append(all.X, scaled.X...), append(all.Y, scaled.Y...)
	}
	return all
}

func (t *trainer) close() {
	freeTensors(t.x, t.y, t.masks)
	t.probe.free()
	t.validation.free()
	t.stepProgram.close()
	if t.evaluator != nil {
		t.evaluator.close()
	}
}

// trainGroup takes members first to last−1 through their epochs in one graph. A restarted
// member lags behind, and continues when the others have finished.
func (t *trainer) trainGroup(
	ctx context.Context, all []Member, first, last int, publish func([]int, []Member) error,
) error {
	for {
		var memberIndices []int
		var members []Member
		for k := first; k < last; k++ {
			if len(all[k].History) < t.ensemble.Plan.Epochs {
				memberIndices, members = append(memberIndices, k), append(members, all[k])
			}
		}
		if memberIndices == nil {
			return nil
		}
		err := runWithCPUSlot(ctx, func() error {
			if err := t.runEpoch(ctx, memberIndices, members); err != nil {
				return err
			}
			return t.validateEpoch(ctx, memberIndices, members)
		})
		if err != nil {
			return err
		}
		if err := publish(memberIndices, members); err != nil {
			return err
		}
	}
}
