package preprocess

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

const identityScalerJSON = `{"centre":0,"knee":100,"mean":0,"sd":0.01}`

func TestMigrateVersion1KeepsTheEncoding(t *testing.T) {
	p, err := MigrateVersion1([]byte(`{
		"numbers":[{"name":"x","scaler":`+identityScalerJSON+`,
			"error":{"name":"dx","scaler":`+identityScalerJSON+`,"low":0,"high":0.5}}],
		"categories":[{"name":"c","levels":["TRUE","True","NA","2.0"],"counts":[4,3,2,1]}]}`),
		[]byte(`{"extents":[{"column":"x","low":-5,"high":5,"scaler":`+identityScalerJSON+`}]}`), []string{"y"})
	require.NoError(t, err)
	in := readInputs(t, p, testtable.Parse(t, "x,dx,c", "1,0.25,TRUE", "2,3,True", "3,0,NA", "6,0,2"))
	assert.InDeltaSlice(t, []float32{
		0.25, 1, 1, 0, 0, 0,
		0.5, 2, 0, 1, 0, 0,
		0, 3, 0, 0, 1, 0,
		0, 6, 0, 0, 0, 1,
	}, p.Encode(in, []int{0, 1, 2, 3}, nil), 1e-6)
	assert.Equal(t, []string{"", "", "", `column "x" is beyond its training range`}, p.FindOutside(in))
}

func TestMigrateVersion1MakesFeaturesChannels(t *testing.T) {
	p, err := MigrateVersion1([]byte(`{"numbers":[{"name":"x","scaler":`+identityScalerJSON+`}],
		"images":[{"name":"image","shape":[1,1,2],"scalers":[`+identityScalerJSON+`]}]}`), []byte(`{}`), []string{"y"})
	require.NoError(t, err)
	in := readInputs(t, p, testtable.FromArrays(t, map[string]testtable.Array{
		"image": {Shape: []int{1, 1, 2}, Values: []float32{3, 4}},
		"x":     {Shape: []int{1}, Values: []float32{7}},
	}))
	assert.Equal(t, Layout{ImageShape: []int{2, 1, 2}}, p.Layout())
	assert.InDeltaSlice(t, []float32{7, 7, 3, 4}, p.Encode(in, []int{0}, nil), 1e-6)
}
