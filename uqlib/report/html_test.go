package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/score"
)

func TestPageIsSelfContainedAndEscapesText(t *testing.T) {
	const markup = "<script>alert(1)</script>"
	r := newUnitResidualReport(t, 2, &Options{
		Title: markup,
		By:    markup,
		Bins:  score.BinLabels(slices.Repeat([]string{markup, "b"}, 50)),
	})
	var page strings.Builder
	require.NoError(t, r.WriteHTML(&page))
	for text, expectedCount := range map[string]int{
		"<script": 0, `src="data:image/png;base64,`: 7, "src=": 7, "href=": 0, "<table": 2,
	} {
		assert.Equal(t, expectedCount, strings.Count(page.String(), text), text)
	}
	assert.Contains(t, page.String(), "<h1>&lt;script&gt;")
}

func TestMixturePageHasNoGaussianIntervals(t *testing.T) {
	var page strings.Builder
	require.NoError(t, newBimodalReport(t).WriteHTML(&page))
	assert.Contains(t, page.String(), "Normal scores")
	assert.NotContains(t, page.String(), "Ordered intervals")
}
