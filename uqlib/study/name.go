package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/synth"
)

// Name labels an experiment in tables. Experiments with equal names may differ in their [Settings].
type Name struct {
	Method string  `json:"method"`
	Data   string  `json:"data"`
	Inject string  `json:"inject"`
	SigmaY float64 `json:"sigma_y"`
}

// String returns a name such as "de/2d/input/0.1".
func (n Name) String() string {
	return fmt.Sprintf("%s/%s/%s/%v", n.Method, n.Data, n.Inject, n.SigmaY)
}

// Design labels the data and the injection, as in "2D, input".
func (n Name) Design() string {
	if _, err := synth.ParseSource(n.Data); err == nil {
		n.Data = strings.ToUpper(n.Data)
	}
	return n.Data + ", " + n.Inject
}

// LabelMethod returns a label such as "DE, 1000 rows", given the setting of an [Experiment], which may be empty.
func (n Name) LabelMethod(setting string) string {
	return JoinLabels(strings.ToUpper(n.Method), setting)
}

// JoinLabels joins the labels that are not empty with commas.
func JoinLabels(labels ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "" }), ", ")
}
