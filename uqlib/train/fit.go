package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/method"
)

// Job is one training. Only Train must be set.
type Job struct {
	// Method defaults to a deep ensemble.
	Method method.Method
	// Plan defaults to the recommended one.
	Plan *Plan
	// Validation rows are scored after each epoch, and calibrate the ensemble if the plan says so.
	// They never change the weights.
	Train, Validation data.Set
	// Rows, unless nil, lists for each member the rows of Train that make one of its epochs, as
	// cross-fitting needs. The lists have one length, and may repeat rows.
	Rows [][]int32
	// LabelWeights, unless nil, multiplies the loss of each value of Train.Y. A weight of 0 marks a missing label.
	LabelWeights []float32
	// LabelVariances, unless nil, holds the squared error bar of each value of Train.Y. The networks then predict the
	// error-free label.
	LabelVariances []float32
	// Symmetries are permutations of an input that keep its label, the identity included.
	Symmetries [][]int32
	// Backend defaults to [backend.Default].
	Backend *backend.Backend
	// Resume is an unfinished ensemble of the same job, from which training resumes.
	Resume *Ensemble
	// Trained replaces the first members. They come from the same job with fewer members, and are not trained again.
	Trained []Member
	// SkipLaplace leaves the Laplace term to the caller; see [Predictor.FitLaplace].
	SkipLaplace bool
	// Observe, if set, gets a copy of the ensemble whenever members finish an epoch. Calls do not
	// overlap, and an error stops the training.
	Observe func(*Ensemble) error
}

// Fit trains an ensemble. If ctx is cancelled, it returns the ensemble as of each member's last complete
// epoch, along with ctx's error. After any other error the ensemble is nil.
func Fit(ctx context.Context, job Job) (*Ensemble, error) {
	ensemble, err := job.initializeEnsemble()
	if err != nil {
		return nil, err
	}
	t, err := newTrainer(job, ensemble)
	defer t.close()
	if err != nil {
		return nil, err
	}

	var mutex sync.Mutex
	publish := func(memberIndices []int, members []Member) error {
		mutex.Lock()
		defer mutex.Unlock()
		for i, k := range memberIndices {
			ensemble.Members[k] = members[i]
		}
		if job.Observe == nil {
			return nil
		}
		return job.Observe(ensemble.clone())
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for first := 0; first < len(ensemble.Members); first += t.batching.Members {
		last := min(first+t.batching.Members, len(ensemble.Members))
		group.Go(func() error { return t.trainGroup(groupCtx, ensemble.Members, first, last, publish) })
	}
	err = group.Wait()
	if err == nil && job.Method.Describe().UsesLaplace && !job.SkipLaplace {
		err = ensemble.addLaplace(ctx, job)
	}
	if err == nil && ensemble.Plan.Calibrate && job.Validation.Len() > 0 {
		err = ensemble.Calibrate(ctx, job.Backend, job.Validation)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	return ensemble, err
}

// initializeEnsemble fills in the job's defaults, checks it, and returns the ensemble to train.
func (job *Job) initializeEnsemble() (ensemble *Ensemble, err error) {
	if job.Method == nil {
		job.Method = method.DeepEnsemble{}
	}
	if job.Plan == nil {
		plan, err := Recommended.Plan(job.Method)
		if err != nil {
			return nil, err
		}
		job.Plan = &plan
	}
	if err := job.validate(); err != nil {
		return nil, err
	}
	if job.Backend, err = backend.OrDefault(job.Backend); err != nil {
		return nil, err
	}
	if old := job.Resume; old == nil {
		if ensemble, err = job.newEnsemble(); err != nil {
			return nil, err
		}
	} else {
		if err := job.validateResume(); err != nil {
			return nil, err
		}
		ensemble = old.clone()
		ensemble.Laplace = nil
		for k := range ensemble.Members {
			ensemble.Members[k].History = slices.Clone(old.Members[k].History)
		}
	}
	if label := job.Backend.Label(); !slices.Contains(ensemble.Backends, label) {
		ensemble.Backends = append(slices.Clip(ensemble.Backends), label)
	}
	return ensemble, nil
}

// validateResume checks that job.Resume has the job's method, plan and architecture.
func (job *Job) validateResume() error {
	previous := job.Resume
	input := previous.Architecture.Input
	if job.Plan.ImageShape != nil {
		input = job.Train.Shape
	}
	architecture := job.Plan.Architecture(job.Method, input, job.Train.Targets())
	if !reflect.DeepEqual(previous.Plan, *job.Plan) || !reflect.DeepEqual(previous.Architecture, architecture) ||
		!slices.Equal(previous.InputShape(), job.Train.Shape) {
		return errors.New("the ensemble in Resume has another plan or architecture: use the job that started it")
	}
	if previous.Method == nil {
		return errors.New("the ensemble in Resume has no method: call Restore first")
	}
	previousFingerprint, errPrevious := job.Plan.Fingerprint(previous.Method)
	fingerprint, err := job.Plan.Fingerprint(job.Method)
	if err = cmp.Or(err, errPrevious); err == nil && fingerprint != previousFingerprint {
		return fmt.Errorf("the ensemble in Resume has another method (%s) than the job (%s): use the job that started it",
			previous.Method.Describe().Name, job.Method.Describe().Name)
	}
	return err
}

func (job *Job) newEnsemble() (ensemble *Ensemble, err error) {
	plan, input := *job.Plan, job.Train.Shape
	ensemble = &Ensemble{Method: job.Method, Plan: plan}
	if plan.Standardise {
		ensemble.Scaling = NewScaling(job.Train)
	}
	if plan.Standardise && plan.UsePCA && len(input) == 3 {
		ensemble.Scaling.Projection, err = newProjection(
			job.Backend, ensemble.Scaling.apply(job.Train), job.activeSymmetries(), plan.newRandomStream("projection"))
		if err != nil {
			return nil, err
		}
	}
	if p := ensemble.Scaling.Projection; p != nil {
		input = []int{len(p.Columns)}
	}
	ensemble.Architecture = plan.Architecture(job.Method, input, job.Train.Targets())
	if err := ensemble.Architecture.Check(); err != nil {
		return nil, err
	}
	for k := range plan.Members {
		ensemble.Members = append(ensemble.Members, ensemble.newMember(k, 0))
	}
	copy(ensemble.Members, job.Trained)
	return ensemble, nil
}

// activeSymmetries returns the symmetries that the plan uses.
func (job *Job) activeSymmetries() [][]int32 {
	if !job.Plan.Augment {
		return nil
	}
	return job.Symmetries
}

func (job *Job) validate() error {
	if err := job.Plan.Check(); err != nil {
		return err
	}
	if _, err := job.Plan.Fingerprint(job.Method); err != nil {
		return err
	}
	if err := validateSet(job.Train, job.Train.Shape, max(job.Train.Targets(), 1)); err != nil {
		return fmt.Errorf("training data: %w", err)
	}
	if len(job.Validation.X) > 0 {
		if err := validateSet(job.Validation, job.Train.Shape, job.Train.Targets()); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
	}
	if err := job.validateLabelMetadata(); err != nil {
		return err
	}
	for _, rows := range job.Rows {
		if len(job.Rows) != job.Plan.Members || len(rows) != len(job.Rows[0]) || !areValidIndices(rows, job.Train.Len()) {
			return fmt.Errorf("invalid Rows: expected %d lists of equal length, with indices from 0 to %d",
				job.Plan.Members, job.Train.Len()-1)
		}
	}
	for i, permutation := range job.Symmetries {
		if width := job.Train.Width(); len(permutation) != width || !areValidIndices(permutation, width) {
			return fmt.Errorf("symmetry %d is invalid: expected %d indices from 0 to %d", i+1, width, width-1)
		}
	}
	return nil
}

func (job *Job) validateLabelMetadata() error {
	isInvalid := func(value float32) bool { return !(value >= 0 && value <= math.MaxFloat32) }
	for _, values := range [][]float32{job.LabelWeights, job.LabelVariances} {
		if values != nil && (len(values) != len(job.Train.Y) || slices.ContainsFunc(values, isInvalid)) {
			return fmt.Errorf("invalid LabelWeights or LabelVariances: expected %d finite values ≥ 0", len(job.Train.Y))
		}
	}
	if d := job.Method.Describe(); job.LabelVariances != nil && !d.UsesLabelVariance {
		return fmt.Errorf("method %q does not support error bars on a target: use a Gaussian or mixture method", d.Name)
	}
	return nil
}

// getLabelMetadata returns the weight of Train.Y[index], and its variance in units of labelSD.
func (job *Job) getLabelMetadata(index int, labelSD float64) (weight, variance float64) {
	weight = 1
	if job.LabelWeights != nil {
		weight = float64(job.LabelWeights[index])
	}
	if job.LabelVariances != nil {
		variance = float64(job.LabelVariances[index]) / (labelSD * labelSD)
	}
	return weight, variance
}

func areValidIndices(indices []int32, length int) bool {
	return len(indices) > 0 && slices.Min(indices) >= 0 && int(slices.Max(indices)) < length
}

func validateSet(set data.Set, shape []int, targets int) error {
	if err := set.Check(); err != nil {
		return err
	}
	if !slices.Equal(set.Shape, shape) || set.Targets() != targets {
		return fmt.Errorf("the rows have inputs of shape %v and %d labels each, expected shape %v and %d",
			set.Shape, set.Targets(), shape, targets)
	}
	return nil
}
