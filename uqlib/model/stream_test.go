package model_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testkit"
	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

func TestWritePredictionsEqualsPredictAcrossChunks(t *testing.T) {
	const rowCount = 40_001
	m, err := model.Load("testdata/version1.model")
	require.NoError(t, err)
	rows := testtable.Generate(t, "mean,site,x,dx", rowCount, 1, func(random *rand.Rand, row int) []any {
		fields := []any{fmt.Sprint("=row", row), "a", random.Float64(), "0.10"}
		switch row {
		case 20_000:
			fields[2] = 100
		case rowCount - 1:
			fields[2] = ""
		}
		return fields
	})
	options := &model.PredictOptions{Quantiles: []float64{0.25}, Samples: 2, Seed: 7, Backend: testkit.Open(t, "go")}
	in, err := table.Open(rows.Path(), nil)
	require.NoError(t, err)
	var text bytes.Buffer
	out := table.NewCSVWriter(&text)
	summary, err := m.WritePredictions(t.Context(), out, in, options)
	require.NoError(t, err)
	require.NoError(t, out.Close())
	require.NoError(t, in.Close())
	assert.Equal(t, model.WriteSummary{
		RowCount: rowCount, MissingCount: 1, OutsideCount: 2, Renamed: []string{"input_mean"},
		FirstOutside: rows.Where(20_000) + `: column "x" is beyond its training range`,
	}, summary)

	records, err := csv.NewReader(&text).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, rowCount+1)
	assert.Equal(t, "input_mean,site,x,dx,mean,sigma_aleatoric,sigma_epistemic,sigma_total,lower,upper,"+
		"q0.25,sample1,sample2,outside_training", strings.Join(records[0], ","))
	predictions, err := m.Predict(t.Context(), rows, options)
	require.NoError(t, err)
	p := predictions[0]
	expected := slices.Concat([][]float64{p.Mean, p.SigmaAleatoric, p.SigmaEpistemic, p.SigmaTotal, p.Lower, p.Upper},
		p.QuantileColumns, p.SampleColumns)
	for row, record := range records[1:] {
		require.Equal(t, []string{fmt.Sprint("'=row", row), "0.10"}, []string{record[0], record[3]})
		require.Equal(t, p.Outside[row] != "", record[len(record)-1] == "1")
		for index, values := range expected {
			actual, err := strconv.ParseFloat(record[4+index], 64)
			require.NoError(t, err)
			require.InDelta(t, values[row], actual, 1e-9, "row %d, %s", row, records[0][4+index])
		}
	}
}
