package study_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

// A change of these keys would orphan the runs in users' stores, even if the weights were shipped again.
func TestPaperKeysAreThoseOfTheFirstRelease(t *testing.T) {
	expected := map[string]string{
		"de/0d/input/0.01":   "0ce78a1e0436bd6b14a92188",
		"de/0d/input/0.05":   "9bdb81a80bdb793bc1f63119",
		"de/0d/input/0.1":    "a3402d71a7e01bab275e2d14",
		"de/0d/output/0.01":  "754b788f5fbcb944671e3e2e",
		"de/0d/output/0.05":  "0fa092cd5e776f8ef6e23d32",
		"de/0d/output/0.1":   "460fad65dc7a5806f8524607",
		"de/2d/input/0.01":   "3ba94149e1b1862e6c47f096",
		"de/2d/input/0.05":   "0dcea108bba715b6de21136d",
		"de/2d/input/0.1":    "c40e14b6e54af65587618100",
		"de/2d/output/0.01":  "dcf48894a0f05788be7fd497",
		"de/2d/output/0.05":  "a109d314c2cbd70fe0a6e864",
		"de/2d/output/0.1":   "9b2f0fa09d154ff87b15facb",
		"der/0d/input/0.01":  "57b5580d668a447686894710",
		"der/0d/input/0.05":  "7dfd0420608592bb76e6be56",
		"der/0d/input/0.1":   "55d272504d1ed55eb8e20bf5",
		"der/0d/output/0.01": "123c6a2301f4f43a8ddccc8e",
		"der/0d/output/0.05": "49f5331385c52600c9356e65",
		"der/0d/output/0.1":  "06fcd0bf5514b399f54f7d7a",
		"der/2d/input/0.01":  "43275af86599553cacafcf7f",
		"der/2d/input/0.05":  "3ac418c2dce915b7b2773e23",
		"der/2d/input/0.1":   "cf40a5e464be6ba153e1cb54",
		"der/2d/output/0.01": "26de421339d5367c944ffaca",
		"der/2d/output/0.05": "ebdb9bfe1497c07b237ca255",
		"der/2d/output/0.1":  "fc688f02493393247c67c013",
	}
	actual := map[string]string{}
	for _, cell := range study.PaperCells() {
		actual[cell.String()] = computeKey(t, cell)
	}
	assert.Equal(t, expected, actual)
}

func TestKeyCoversEverySettingThatChangesTheRun(t *testing.T) {
	computeKeyAfter := func(change func(*study.Cell)) string {
		cell := newSmallCell()
		change(&cell)
		return computeKey(t, cell)
	}
	baseKey := computeKey(t, newSmallCell())
	seenKeys := []string{baseKey}
	for i, change := range []func(*study.Cell){
		func(c *study.Cell) { c.Method = method.DeepEnsemble{Beta: method.ConstantBeta(1)} },
		func(c *study.Cell) { c.Method = userMethod{method.Evidential{Lambda: 0.2}} },
		func(c *study.Cell) { c.Method = userMethod{method.Evidential{Lambda: 0.3}} },
		func(c *study.Cell) { c.Data = synth.Wave },
		func(c *study.Cell) { c.Inject = synth.Input },
		func(c *study.Cell) { c.Inject = uniformNoise{1} },
		func(c *study.Cell) { c.Inject = uniformNoise{1.0001} },
		func(c *study.Cell) { c.Sigma = 0.1000001 },
		func(c *study.Cell) { c.Recipe = train.Paper },
		func(c *study.Cell) { c.Seed = 1 },
		func(c *study.Cell) { c.Members = 3 },
		func(c *study.Cell) { c.Epochs = 4 },
		func(c *study.Cell) { c.TrainRows = 501 },
		func(c *study.Cell) { c.ValidationRows = 101 },
		func(c *study.Cell) { c.Adjust = func(p *train.Plan) { p.Hidden = []int{64, 65} } },
	} {
		key := computeKeyAfter(change)
		assert.NotContains(t, seenKeys, key, "change %d", i)
		seenKeys = append(seenKeys, key)
	}
	assert.Equal(t, baseKey, computeKeyAfter(func(c *study.Cell) {
		c.Method = method.DeepEnsemble{Beta: method.ConstantBeta(0.5)}
		c.Data, c.Inject = synth.Lines, synth.Output
		c.Recipe = train.Recommended
		c.TestRows = 50
	}), "explicit defaults and the test rows must not change the key")
}
