package method

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/gomlx/compute/gobackend"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// Fingerprint validates m and returns a string that identifies what it computes under p. Run keys hash it.
//
// A built-in method is identified by its name and parameters, so its runs survive an upgrade of GoMLX.
// A user's method, or a built-in one whose source was edited, is identified by its [GraphFingerprint].
func Fingerprint(m Method, p Parametrisation) (string, error) {
	canonical, family := canonicalise(m, p)
	if family == nil {
		return GraphFingerprint(m, p)
	}
	if err := validateMethod(m); err != nil {
		return "", err
	}
	if !isUnmodified(family, p) {
		return GraphFingerprint(m, p)
	}
	name := canonical.Describe().Name
	return formatFingerprint(m.Describe(), cmp.Or(frozenHashes[variant{name, p}], fmt.Sprint(name, p))), nil
}

func formatFingerprint(d Description, identifier string) string {
	if d.UsesLaplace {
		identifier += " " + laplaceName
	}
	return fmt.Sprintf("%d %v %s", d.Outputs, d.Dropout, identifier)
}

func validateMethod(m Method) error {
	d := m.Describe()
	if d.Outputs < 1 {
		return fmt.Errorf("method %q has %d outputs: set Outputs in its Description", d.Name, d.Outputs)
	}
	if !(d.Dropout >= 0 && d.Dropout < 1) {
		return fmt.Errorf("the dropout rate is %v, expected a value in [0, 1)", d.Dropout)
	}
	if checker, ok := m.(interface{ Check() error }); ok {
		return checker.Check()
	}
	return nil
}

// canonicalise returns the simplest built-in method with the graphs of m, and that method with default
// parameters. Both are nil unless m is built in; a user's type that embeds a built-in one is not.
func canonicalise(m Method, p Parametrisation) (canonical, family Method) {
	switch m := m.(type) {
	case DeepEnsemble:
		return m, DeepEnsemble{}
	case MeanVariance:
		return m.DeepEnsemble, DeepEnsemble{}
	case Dropout:
		return m.DeepEnsemble, DeepEnsemble{}
	case Evidential:
		if m.Lambda == p.DefaultLambda {
			m.Lambda = 0
		}
		return m, Evidential{}
	case SimpleEvidential:
		if m.Lambda == paperLambda {
			m.Lambda = 0
		}
		return m, SimpleEvidential{}
	case Mixture:
		return m, Mixture{}
	case LinearisedLaplace:
		return canonicalise(m.base(), p)
	case Quantile:
		return m, m
	}
	return nil, nil
}

// variant is a built-in method's name with a parametrisation.
type variant struct {
	name            string
	parametrisation Parametrisation
}

// unmodifiedCache maps a variant to the result of isUnmodified.
var unmodifiedCache sync.Map

// isUnmodified reports whether family still computes its entry of frozenChecksums, to within rounding.
func isUnmodified(family Method, p Parametrisation) bool {
	const relativeTolerance = 1e-5
	key := variant{family.Describe().Name, p}
	if result, ok := unmodifiedCache.Load(key); ok {
		return result.(bool)
	}
	expected, isFrozen := frozenChecksums[key]
	checksum, err := computeChecksum(family, p)
	result := isFrozen && err == nil && math.Abs(checksum-expected) <= relativeTolerance*expected
	unmodifiedCache.Store(key, result)
	return result
}

// computeChecksum returns a positive weighted sum of all that m computes at fixed inputs.
func computeChecksum(m Method, p Parametrisation) (checksum float64, err error) {
	const pointCount = 16
	inputs := make([]any, 1+m.Describe().Outputs) // The label, then the raw outputs.
	for i := range inputs {
		values := make([]float32, pointCount)
		for j := range values {
			values[j] = float32(2 * math.Sin(float64((i+1)*(j+1))))
		}
		inputs[i] = tensors.FromFlatDataAndDimensions(values, 1, pointCount, 1)
	}
	exec, err := NewExec(gobackend.GetBackend(), func(in []*Node) (outputs []*Node) {
		for _, n := range buildOutputs(m, Head{Raw: in[1:], Progress: ZerosLike(in[0]), Parametrisation: p}, in[0]) {
			if n != nil {
				outputs = append(outputs, n)
			}
		}
		return []*Node{Concatenate(outputs, 1)}
	})
	if err != nil {
		return 0, err
	}
	defer exec.Finalize()
	results, err := exec.Call(inputs...)
	if err != nil {
		return 0, err
	}
	for i, value := range tensors.MustCopyFlatData[float32](results[0]) {
		checksum += math.Abs(math.Asinh(float64(value)) + math.Cos(float64(i))) // Asinh bounds each value's rounding error.
	}
	return checksum, nil
}
