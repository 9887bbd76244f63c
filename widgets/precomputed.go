package widgets

import (
	"bytes"
	"compress/gzip"
	_ "embed" // For precomputedScript.
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
	"github.com/deepuq/deepuq/uqlib/figure"
)

//go:embed precomputed.js
var precomputedScript string

const precomputedNotice = "Static image. Run this cell or trust the notebook to use the controls."

// precomputedFigure is the figure for one setting of an explorer's controls.
type precomputedFigure struct {
	indices []int
	figure  figure.Figure
}

// precomputedFrame is the JSON form of a precomputedFigure.
type precomputedFrame struct {
	Indices []int  `json:"indices"`
	SVG     string `json:"svg"`
	AltText string `json:"altText"`
}

// precomputedExplorer is the argument of precomputedScript.
type precomputedExplorer struct {
	Controls []widgetprotocol.Control `json:"controls"`
	Width    int                      `json:"width"`
	// Frames is the gzip-compressed JSON of a []precomputedFrame.
	Frames []byte `json:"frames"`
}

// showPrecomputed shows an explorer that stores all of its figures in the notebook, and so needs no kernel.
// figures must include the initial setting of controls.
//
// It consists of a script and a static image, which the script hides. Where scripts do not run, the image remains.
func showPrecomputed(controls []boundControl, figures []precomputedFigure) error {
	if isInCallback() {
		return errNestedExplorer
	}
	var initial figure.Figure
	frames := make([]precomputedFrame, len(figures))
	for i, f := range figures {
		svg, err := f.figure.SVG()
		if err != nil {
			return err
		}
		frames[i] = precomputedFrame{Indices: f.indices, SVG: string(svg), AltText: f.figure.AltText()}
		if slices.Equal(f.indices, listIndices(controls)) {
			initial = f.figure
		}
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	if err := errors.Join(json.NewEncoder(writer).Encode(frames), writer.Close()); err != nil {
		return err
	}
	width, _ := initial.Size()
	// Marshal escapes "<", so no label can end the script element of an HTML export.
	argument, err := json.Marshal(precomputedExplorer{
		Controls: listProtocolControls(controls), Width: width, Frames: compressed.Bytes(),
	})
	if err != nil {
		return err
	}
	script := output{text: precomputedNotice, javascript: fmt.Sprintf("(%s)(element, %s);", precomputedScript, argument)}
	return showOutputs(script, newFigureOutput(initial))
}
