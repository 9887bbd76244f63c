package study

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"reflect"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

const (
	keyBytes = 12
	// keySampleRows is the number of rows of a built-in generator that enter the key.
	keySampleRows = 10
)

// Key validates the experiment and returns the hash that its run is stored under. It covers the numerics version,
// the plan, the method's fingerprint and the training and validation data. It excludes the backend, which changes only
// rounding, and the test rows, which are not stored.
func (c Cell) Key() (string, error) {
	c = c.WithDefaults()
	plan, err := c.Plan()
	if err != nil {
		return "", err
	}
	fingerprint, err := plan.Fingerprint(c.Method)
	if err != nil {
		return "", err
	}
	return c.computeKey(plan, fingerprint)
}

// computeLegacyKey returns the key that the first release gave the experiment, if that differs from [Cell.Key].
// That release identified every method by its graphs, which only matters for built-in ones with other parameters.
func (c Cell) computeLegacyKey(plan train.Plan) (key string, differs bool, err error) {
	fingerprint, err := plan.Fingerprint(c.Method)
	if err != nil {
		return "", false, err
	}
	graphFingerprint, err := method.GraphFingerprint(c.Method, plan.Parametrisation())
	if err != nil || graphFingerprint == fingerprint {
		return "", false, err
	}
	key, err = c.computeKey(plan, graphFingerprint)
	return key, true, err
}

func (c Cell) computeKey(plan train.Plan, fingerprint string) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{train.NumericsVersion, plan, fingerprint}); err != nil {
		return "", err
	}
	spec := c.Spec()
	if err := spec.Check(); err != nil {
		return "", err
	}
	hashData := hashGeneratedData
	if hasBuiltInGenerators(spec) {
		hashData = hashBuiltInData
	}
	if err := hashData(hash, spec); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:keyBytes]), nil
}

// hashGeneratedData identifies a user-defined generator by all of its training and validation rows.
func hashGeneratedData(hash io.Writer, spec synth.Spec) error {
	for _, split := range []synth.Split{synth.Train, synth.Validation} {
		set, err := spec.Draw(split)
		if err != nil {
			return err
		}
		fmt.Fprintln(hash, set.Shape, set.Len())
		for _, values := range [][]float32{set.X, set.Y} {
			if err := binary.Write(hash, binary.LittleEndian, values); err != nil {
				return err
			}
		}
	}
	_, err := fmt.Fprintln(hash, spec.Symmetries())
	return err
}

// hashBuiltInData identifies a built-in generator by its settings and, to detect edits to its code, by a checksum
// of a few rows. The checksum is rounded so that every processor agrees on it.
func hashBuiltInData(hash io.Writer, spec synth.Spec) error {
	fmt.Fprintln(hash, spec.Source.Name(), spec.Noise.Name(), spec.Sigma, spec.Seed, spec.Train, spec.Validation)
	spec.Train = keySampleRows
	sample, err := spec.Draw(synth.Train)
	for _, values := range [][]float32{sample.X, sample.Y} {
		sumOfSquares := 0.0
		for _, v := range values {
			sumOfSquares += float64(v) * float64(v)
		}
		fmt.Fprintf(hash, "%.3e\n", sumOfSquares)
	}
	return err
}

func hasBuiltInGenerators(spec synth.Spec) bool {
	return isDefinedWith[synth.Spec](spec.Source) && isDefinedWith[synth.Spec](spec.Noise)
}

// isDefinedWith reports whether the type of value is defined in the same package as T.
func isDefinedWith[T any](value any) bool {
	return reflect.TypeOf(value).PkgPath() == reflect.TypeFor[T]().PkgPath()
}
