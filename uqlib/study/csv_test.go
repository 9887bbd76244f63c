package study_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

func TestWriteCSV(t *testing.T) {
	var text strings.Builder
	require.NoError(t, study.WriteCSV(&text, []study.Result{{
		Method: "=mine", Data: "2d", Inject: "input", SigmaY: 0.1234567, ValidationMSE: 1.0 / 3, ValidationLoss: -2,
		SigmaMean: 3, SigmaStd: 4, Calibrated: true, SigmaRMS: 5, SigmaTrueRMS: math.NaN(), Coverage90: 6, RMSE: 7,
		ModelRMSE: 8, Recipe: train.Paper, Seed: 9, TrainRows: 10, Members: 11, Epochs: 12, Replaced: 13, Backend: "go",
		MethodVariant: "m1", DataVariant: "d2",
	}}))
	assert.Equal(t, "method,data,inject,sigma_y,val_mse,val_loss,sigma_mean,sigma_std,calibrated,sigma_rms,"+
		"sigma_true_rms,coverage_90,rmse,model_rmse,recipe,seed,train_rows,members,epochs,replaced,backend,"+
		"method_variant,data_variant\n"+
		"'=mine,2d,input,0.1234567,0.333333,-2,3,4,true,5,,6,7,8,paper,9,10,11,12,13,go,m1,d2\n", text.String())
}
