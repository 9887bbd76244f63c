package study

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Settings identify an experiment together with its [Name]. They are equal for all of its seeds.
type Settings struct {
	Recipe                     train.Recipe
	TrainRows, Members, Epochs int
	// MethodVariant is a hash of a user-defined method's graphs and of an adjusted plan. DataVariant is a hash of
	// a user-defined generator's output and of non-default validation and test sizes. Each is empty otherwise.
	MethodVariant, DataVariant string
}

const (
	variantBytes = 4
	// A user-defined generator is sampled at one seed and noise level, so that its variant depends on neither.
	variantSigmaY    = 0.1
	maxVariantRows   = 2000
	maxVariantValues = 1 << 21
)

func (c Cell) computeSettings() (s Settings, err error) {
	c = c.WithDefaults()
	plan, err := c.Plan()
	if err != nil {
		return s, err
	}
	s = Settings{Recipe: plan.Recipe, TrainRows: c.Spec().Train, Members: plan.Members, Epochs: plan.Epochs}
	if s.MethodVariant, err = computeMethodVariant(c.Method, plan); err != nil {
		return s, err
	}
	s.DataVariant, err = c.computeDataVariant()
	return s, err
}

func computeMethodVariant(m method.Method, plan train.Plan) (string, error) {
	defaultPlan, err := plan.Recipe.Plan(m)
	if err != nil {
		return "", err
	}
	// These three have columns of their own.
	plan.Seed = defaultPlan.Seed
	plan.Members = defaultPlan.Members
	plan.Epochs = defaultPlan.Epochs
	if isDefinedWith[method.DeepEnsemble](m) && reflect.DeepEqual(plan, defaultPlan) {
		return "", nil // A built-in method's name includes its parameters.
	}
	fingerprint, err := plan.Fingerprint(m)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal([]any{plan, fingerprint})
	sum := sha256.Sum256(text)
	return fmt.Sprintf("m%x", sum[:variantBytes]), err // The letter keeps a spreadsheet from reading a number.
}

func (c Cell) computeDataVariant() (string, error) {
	spec, defaultSpec := c.Spec(), Cell{Data: c.Data, Recipe: c.Recipe}.Spec()
	isBuiltIn := hasBuiltInGenerators(spec)
	if isBuiltIn && spec.Validation == defaultSpec.Validation && spec.Test == defaultSpec.Test {
		return "", nil
	}
	hash := sha256.New()
	fmt.Fprintln(hash, spec.Validation, spec.Test)
	if !isBuiltIn {
		sample := synth.Spec{
			Source: spec.Source, Noise: spec.Noise, Sigma: variantSigmaY, Validation: 1, Test: 1,
			Train: max(min(maxVariantRows, maxVariantValues/inputWidth(spec.Source)), 1),
		}
		if sample.Check() != nil { // The generator does not support that noise level.
			sample.Sigma = spec.Sigma
		}
		if err := hashGeneratedData(hash, sample); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("d%x", hash.Sum(nil)[:variantBytes]), nil
}
