package model

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/method"
)

// version2Fixture was saved in format 2, and must never be regenerated. It has y = exp(x) at site a and twice that at
// site b, with 10% noise, and uses the log transform and quantile bins.
const version2Fixture = "testdata/version2.model"

func TestVersion2KeepsItsPredictions(t *testing.T) {
	m, err := Load(version2Fixture)
	require.NoError(t, err)
	p := mustPredict(t, m, testtable.Parse(t, "x,dx,site", "1,0.1,b", "0,1,c"))[0]
	expected := []float64{5.4015, 2.4545, 0.47781, 0.30618, 0.28483, 3.2242, 4.4554, 0.23882, 6.6504, 12.21}
	assert.InEpsilonSlice(t, expected, slices.Concat(p.Mean, p.SigmaAleatoric, p.SigmaEpistemic, p.Lower, p.Upper), 1e-3)
}

func appendChecksum(body []byte) []byte {
	sum := sha256.Sum256(body)
	return append(slices.Clip(body), sum[:]...)
}

func saveAndLoad(t *testing.T, m *Model) *Model {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	require.NoError(t, m.Save(path))
	loaded, err := Load(path)
	require.NoError(t, err)
	return loaded
}

func TestLoadedModelEqualsSavedModel(t *testing.T) {
	rows := generateLineTable(t, 40, 1)
	for _, trainingMethod := range []method.Method{nil, method.Evidential{Lambda: 0.05}} {
		m := mustFit(t, rows, Options{Method: trainingMethod})
		loaded := saveAndLoad(t, m)
		assert.Equal(t, mustPredict(t, m, rows), mustPredict(t, loaded, rows))
		assert.Equal(t, m.Summary, loaded.Summary)
		assert.Len(t, loaded.Summary.HeldOut[0].Y, rows.Len())
	}
}

func TestInvalidFilesAndMethodsAreRejected(t *testing.T) {
	m, path := mustFit(t, generateLineTable(t, 40, 1), Options{Method: method.DeepEnsemble{}}), t.TempDir()+"/model"
	require.NoError(t, m.Save(path))
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = decodeModel(file[:len(file)-1])
	require.ErrorContains(t, err, "damaged")
	_, err = decodeModel(
		appendChecksum(bytes.Replace(file[:len(file)-sha256.Size], []byte("model 2"), []byte("model 3"), 1)),
	)
	require.ErrorContains(t, err, "upgrade")

	m.networks.Method = divergingMethod{}
	require.ErrorContains(t, m.Save(path), "your own")
	unchanged, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, file, unchanged)
}

// FuzzLoad changes the JSON behind a valid checksum. A file that then loads must predict or return an error.
func FuzzLoad(f *testing.F) {
	var sections [][][]byte // Each file's title, JSON and arrays.
	for index, path := range []string{version1Fixture, version2Fixture} {
		file, err := os.ReadFile(path)
		require.NoError(f, err)
		sections = append(sections, bytes.SplitN(file[:len(file)-sha256.Size], []byte("\n"), 3))
		for _, replacement := range [][2]string{
			{"", ""}, {`"folds":[`, `"folds":[{},`}, {`"counts":[`, `"counts":[0,`}, {`"extents"`, `"x"`},
			{`"networks":{`, `"x":{`}, {`"targets":[`, `"x":[`}, {`"rank":`, `"rank":1`}, {`"column":0`, `"column":9`},
			{`"mixture":`, `"x":`}, {`"kind":"`, `"kind":"x`},
		} {
			f.Add(index == 1, strings.Replace(string(sections[index][1]), replacement[0], replacement[1], 1))
		}
	}
	rows := testtable.Parse(f, "x,dx,site", "1,0.1,b", "0,1,c")
	f.Fuzz(func(t *testing.T, isVersion2 bool, header string) {
		file := sections[0]
		if isVersion2 {
			file = sections[1]
		}
		m, err := decodeModel(appendChecksum(bytes.Join([][]byte{file[0], []byte(header), file[2]}, []byte("\n"))))
		if err != nil {
			return
		}
		assert.NotEmpty(t, m.String())
		if predictions, err := m.Predict(t.Context(), rows, &PredictOptions{Backend: testkit.Open(t, "go")}); err == nil {
			assert.Len(t, predictions[0].Mean, rows.Len())
		}
	})
}
