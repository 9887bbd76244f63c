package method

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

const defaultBeta = 0.5

// Beta is the schedule of β over training. At 0 the loss is the negative log likelihood; at 1 the
// mean has the gradient of the squared error. The zero value is a constant 0.5.
type Beta struct {
	kind        betaKind
	first, last float64
}

type betaKind int

const (
	betaDefault betaKind = iota
	betaConstant
	betaLinear
	betaStep
)

// newBeta returns the canonical form of a schedule, so that equal schedules compare equal.
func newBeta(kind betaKind, first, last float64) Beta {
	switch {
	case first != last:
		return Beta{kind, first, last}
	case first != defaultBeta:
		return Beta{betaConstant, first, last}
	}
	return Beta{}
}

// ConstantBeta keeps β at one value.
func ConstantBeta(beta float64) Beta { return newBeta(betaConstant, beta, beta) }

// LinearBeta interpolates β from first to last.
func LinearBeta(first, last float64) Beta { return newBeta(betaLinear, first, last) }

// StepBeta changes β from first to last at half the epochs.
func StepBeta(first, last float64) Beta { return newBeta(betaStep, first, last) }

// Betas returns the six settings of the paper's Appendix D.
func Betas() []Beta {
	return []Beta{ConstantBeta(0), ConstantBeta(0.5), ConstantBeta(1), LinearBeta(1, 0), StepBeta(1, 0.5), StepBeta(1, 0)}
}

func (b Beta) endpoints() (first, last float64) {
	if b.kind == betaDefault {
		return defaultBeta, defaultBeta
	}
	return b.first, b.last
}

// valueAt returns β at progress, the fraction of the epochs done.
func (b Beta) valueAt(progress *Node) *Node {
	g, dtype := progress.Graph(), progress.DType()
	first, last := b.endpoints()
	if first == last {
		return Scalar(g, dtype, first)
	}
	if b.kind == betaStep {
		progress = ConvertDType(GreaterOrEqual(progress, Scalar(g, dtype, 0.5)), dtype)
	}
	return AddScalar(MulScalar(progress, last-first), first)
}

// format applies the format string of the schedule's kind to its values.
func (b Beta) format(constantFormat, linearFormat, stepFormat string) string {
	first, last := b.endpoints()
	switch b.kind {
	case betaLinear:
		return fmt.Sprintf(linearFormat, first, last)
	case betaStep:
		return fmt.Sprintf(stepFormat, first, last)
	default:
		return fmt.Sprintf(constantFormat, first)
	}
}

// String describes the schedule for a legend.
func (b Beta) String() string {
	return b.format("β = %.6g", "β linear %.6g → %.6g", "β step %.6g → %.6g")
}
