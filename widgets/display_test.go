package widgets

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/janpfeifer/gonb/gonbui/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFigureBundleHasPNGAndNoHTML(t *testing.T) {
	bundle, err := buildBundle(newFigureOutput(plotLine("").Sized(4, 2)))
	require.NoError(t, err)
	config, err := png.DecodeConfig(bytes.NewReader(bundle.Data[protocol.MIMEImagePNG].([]byte)))
	require.NoError(t, err)
	assert.Equal(t, 4*144, config.Width)
	assert.Equal(t, 4*96, bundle.Metadata["image/png"].(map[string]any)["width"])
	assert.NotContains(t, bundle.Data, protocol.MIMETextHTML)
}
