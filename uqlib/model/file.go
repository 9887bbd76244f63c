package model

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/data"
	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/train"
)

var format = fileformat.Format{Kind: "model", Version: 2}

const (
	// maxFileBytes exceeds the size of any model, and keeps Load from reading a large table given by mistake.
	maxFileBytes = 1 << 30
	// projectionArrayName names the basis of the embedding's projection.
	projectionArrayName = "embedding/basis"
)

// content is the JSON of a model file.
type content struct {
	Summary   Summary              `json:"summary"`
	Pipeline  *preprocess.Pipeline `json:"pipeline"`
	Embedding embedding            `json:"embedding"`
	Targets   []target             `json:"targets"`
	Networks  *train.Ensemble      `json:"networks"`
}

// Save writes the model as one file, atomically. The method must be a built-in one, since the file holds only its name.
func (m *Model) Save(path string) error {
	if builtIn, _ := method.Parse(m.Summary.Method); !isSameMethod(builtIn, m.networks.Method) {
		return fmt.Errorf("method %q is your own, which a model file cannot hold: fit with a built-in method",
			m.Summary.Method)
	}
	file, err := m.encode()
	if err == nil {
		err = atomicfile.WriteBytes(path, file)
	}
	if err != nil {
		return fmt.Errorf("cannot save the model as %s: %w", path, err)
	}
	return nil
}

// isSameMethod reports whether two methods have one type and compute the same. first may be nil.
func isSameMethod(first, second method.Method) bool {
	if reflect.TypeOf(first) != reflect.TypeOf(second) {
		return false
	}
	firstFingerprint, firstErr := method.Fingerprint(first, method.StandardParametrisation)
	secondFingerprint, secondErr := method.Fingerprint(second, method.StandardParametrisation)
	return firstErr == nil && secondErr == nil && firstFingerprint == secondFingerprint
}

func (m *Model) encode() ([]byte, error) {
	arrays := m.networks.Arrays()
	maps.Copy(arrays, m.pipeline.Arrays())
	if p := m.embedding.Projection; p != nil {
		arrays[projectionArrayName] = p.Basis
	}
	return format.Encode(content{m.Summary, m.pipeline, m.embedding, m.targets, m.networks}, arrays)
}

// Load reads a file that [Model.Save] wrote, in this format version or an earlier one. The model predicts exactly as
// it did before.
func Load(path string) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is over %d GiB, which no model is: give a file that deepuq fit wrote",
			path, maxFileBytes>>30)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := decodeModel(file)
	if errors.Is(err, fileformat.ErrDamaged) {
		return nil, fmt.Errorf("%s is %w: give a file that deepuq fit wrote", path, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is %w", path, err)
	}
	return m, nil
}

func decodeModel(file []byte) (*Model, error) {
	c, arrays, err := decodeContent(file)
	if err != nil {
		return nil, err
	}
	m := &Model{Summary: c.Summary, pipeline: c.Pipeline, embedding: c.Embedding, targets: c.Targets, networks: c.Networks}
	if err := m.restore(arrays); err != nil {
		return nil, fmt.Errorf("%w (%w)", fileformat.ErrDamaged, err)
	}
	return m, nil
}

func decodeContent(file []byte) (c content, arrays fileformat.Arrays, err error) {
	if isVersion1(file) {
		return decodeVersion1(file)
	}
	arrays, err = format.Decode(file, &c)
	return c, arrays, err
}

// restore completes a decoded model with its method and arrays, and checks every size that prediction relies on.
func (m *Model) restore(arrays fileformat.Arrays) error {
	if m.pipeline == nil || m.networks == nil {
		return errors.New("it has no pipeline or no networks")
	}
	trainingMethod, err := method.Parse(m.Summary.Method)
	if err != nil {
		return err
	}
	if err := m.pipeline.Restore(arrays); err != nil {
		return err
	}
	if err := m.networks.Restore(trainingMethod, arrays); err != nil {
		return err
	}
	if p := m.embedding.Projection; p != nil {
		p.Basis = arrays[projectionArrayName]
	}
	layout, inputShape := m.pipeline.Layout(), m.networks.InputShape()
	if !m.embedding.matchesLayout(layout) || m.embedding.width(layout) != (data.Set{Shape: inputShape}).Width() {
		return fmt.Errorf("its columns do not match its networks' input shape %v", inputShape)
	}
	if targetCount := m.networks.Architecture.Targets; m.networks.Calibration != nil ||
		slices.ContainsFunc([]int{len(m.targets), len(m.pipeline.Targets)}, func(n int) bool { return n != targetCount }) {
		return fmt.Errorf("its targets and calibrations do not match its networks' %d outputs", targetCount)
	}
	for _, t := range m.targets {
		if err := t.check(len(m.networks.Members)); err != nil {
			return fmt.Errorf("target %.40q: %w", t.Name, err)
		}
	}
	return nil
}

func (t target) check(memberCount int) error {
	if (t.Version1 == nil) == (t.Calibration.Mixture == nil) {
		return errors.New("its calibration is of the wrong kind")
	}
	if p := t.Version1; p != nil && (p.FoldCount < 1 || memberCount%p.FoldCount != 0) {
		return fmt.Errorf("member count %d is not divisible by fold count %d", memberCount, p.FoldCount)
	}
	if err := t.Transform.Check(); err != nil {
		return err
	}
	return t.Calibration.Check()
}
