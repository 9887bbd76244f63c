package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/network"
	"github.com/deepuq/deepuq/uqlib/predict"
)

// Ensemble is a fully or partly trained set of networks. Its JSON and its [Ensemble.Arrays]
// hold all of it but the method, which is code.
type Ensemble struct {
	Method       method.Method        `json:"-"`
	Plan         Plan                 `json:"plan"`
	Architecture network.Architecture `json:"architecture"`
	Scaling      Scaling              `json:"scaling"`
	Members      []Member             `json:"members"`
	// Calibration has an entry for each target, or none.
	Calibration []predict.Calibration `json:"calibration,omitempty"`
	// Laplace has an entry for each target once a method that uses the term has finished training.
	Laplace []LaplaceTerm `json:"laplace,omitempty"`
	// Backends names where the ensemble was trained: more than one if it was resumed elsewhere.
	Backends []string `json:"backends"`
}

// Member is one network. Training replaces its slices and never changes them.
type Member struct {
	Weights []float32 `json:"-"`
	// Moments holds Adam's two running sums, one after the other, until the last epoch.
	Moments []float32 `json:"-"`
	// History has an entry for each epoch done.
	History []Epoch `json:"history"`
	// Restarts counts the dead networks that this one replaced.
	Restarts int `json:"restarts,omitempty"`
}

// Epoch is a member's record of one pass over the data. The losses are the method's, on
// standardised labels if the plan has them; they can be negative, and lower is better. The other
// metrics are in the labels' units, and over all targets. Without validation rows, only TrainLoss is set.
type Epoch struct {
	TrainLoss      float32 `json:"train_loss"`
	ValidationLoss float32 `json:"val_loss"`
	ValidationMSE  float32 `json:"val_mse"`
	// SigmaAleatoric is the mean over the validation rows.
	SigmaAleatoric float32 `json:"sigma"`
}

// BestEpoch returns the epoch with the lowest validation loss, counted from 1, or 0 before the first.
func (m Member) BestEpoch() (best int) {
	for i, e := range m.History {
		if best == 0 || e.ValidationLoss < m.History[best-1].ValidationLoss {
			best = i + 1
		}
	}
	return best
}

// InputShape returns the shape of the inputs that the ensemble predicts from.
func (e *Ensemble) InputShape() []int {
	if p := e.Scaling.Projection; p != nil {
		return p.Shape
	}
	if e.Plan.ImageShape != nil {
		return []int{e.Architecture.RowWidth()}
	}
	return e.Architecture.Input
}

// Epochs returns how many epochs the members have done in all, and how many the plan asks for.
func (e *Ensemble) Epochs() (done, total int) {
	for _, member := range e.Members {
		done += len(member.History)
	}
	return done, e.Plan.Members * e.Plan.Epochs
}

// Replaced returns the number of dead networks that were reinitialised.
func (e *Ensemble) Replaced() (count int) {
	for _, member := range e.Members {
		count += member.Restarts
	}
	return count
}

// Arrays returns the members' weights and moments by name, for storing beside the ensemble's JSON.
func (e *Ensemble) Arrays() map[string][]float32 {
	arrays := map[string][]float32{}
	if p := e.Scaling.Projection; p != nil {
		arrays["basis"] = p.Basis
	}
	for target := range e.Laplace {
		for name, values := range e.Laplace[target].arrayFields(target) {
			arrays[name] = *values
		}
	}
	for k, member := range e.Members {
		arrays[fmt.Sprint("weights", k)] = member.Weights
		if member.Moments != nil {
			arrays[fmt.Sprint("moments", k)] = member.Moments
		}
	}
	return arrays
}

// Restore completes an ensemble read from JSON with its method and its [Ensemble.Arrays], and validates them.
func (e *Ensemble) Restore(trainingMethod method.Method, arrays map[string][]float32) error {
	if err := errors.Join(e.Plan.Check(), e.Architecture.Check()); err != nil {
		return err
	}
	if p := e.Scaling.Projection; p != nil {
		p.Basis = arrays["basis"]
	}
	a, size := e.Architecture, e.Architecture.ParameterCount()
	if len(e.Members) != e.Plan.Members || a.Outputs != trainingMethod.Describe().Outputs ||
		!e.Scaling.matchesArchitecture(a) || !slices.Contains([]int{0, a.Targets}, len(e.Calibration)) {
		return errors.New("its member count, method, scaling or calibration does not match its architecture")
	}
	standards := slices.Concat(e.Scaling.Inputs, e.Scaling.Labels)
	if slices.ContainsFunc(standards, func(s Standard) bool { return s.SD <= 0 }) ||
		slices.ContainsFunc(e.Calibration, func(c predict.Calibration) bool { return c.Check() != nil }) {
		return errors.New("its scaling or calibration has a factor that is out of range")
	}
	if err := e.restoreLaplace(arrays); err != nil {
		return err
	}
	e.Method = trainingMethod
	for k := range e.Members {
		member := &e.Members[k]
		member.Weights, member.Moments = arrays[fmt.Sprint("weights", k)], arrays[fmt.Sprint("moments", k)]
		if len(member.History) > e.Plan.Epochs {
			return fmt.Errorf("member %d has done %d of %d epochs", k+1, len(member.History), e.Plan.Epochs)
		}
		if len(member.Weights) != size || len(member.History) < e.Plan.Epochs && len(member.Moments) != 2*size {
			return fmt.Errorf("member %d has %d weights and %d moments for %d parameters",
				k+1, len(member.Weights), len(member.Moments), size)
		}
	}
	return nil
}

// withoutMembers returns a copy with the settings that graphs are built from.
func (e *Ensemble) withoutMembers() *Ensemble {
	c := *e
	c.Members = nil
	return &c
}

func (e *Ensemble) clone() *Ensemble {
	c := *e
	c.Members = slices.Clone(e.Members)
	return &c
}
