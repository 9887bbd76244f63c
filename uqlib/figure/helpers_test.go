package figure

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"flag"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// The property tests draw the same cases on every run.
var _ = flag.Set("rapid.seed", "1")

// The palette as the SVG writes it, from Okabe and Ito's published values.
const (
	blueHex   = "#0072B2"
	orangeHex = "#E69F00"
	greenHex  = "#009E73"
	redHex    = "#D55E00"
	greyHex   = "#808080"
	blackHex  = "#222222"
)

// requireProgram skips the test if the program is not installed, or fails it if DEEPUQ_REQUIRE_FIGURE_TOOLS is set.
func requireProgram(t *testing.T, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	if err != nil && os.Getenv("DEEPUQ_REQUIRE_FIGURE_TOOLS") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

func generateValues(count int, valueAt func(index int) float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = valueAt(i)
	}
	return values
}

// generateGaussianQuantiles returns count evenly spaced quantiles of the standard Gaussian.
func generateGaussianQuantiles(count int) []float64 {
	return generateValues(count, func(i int) float64 { return math.Sqrt2 * math.Erfinv(float64(2*i+1)/float64(count)-1) })
}

func decodePNG(t require.TestingT, content []byte, renderErr error) image.Image {
	require.NoError(t, renderErr)
	img, err := png.Decode(bytes.NewReader(content))
	require.NoError(t, err)
	return img
}

// svgPath is a path of straight segments, in points from the bottom left of the page.
type svgPath struct {
	x, y  []float64
	style map[string]string
}

type svgText struct {
	x, y    float64 // The start of the baseline.
	content string
}

// svgDocument is the parsed SVG of a figure. Tests read it as a viewer would, independently of the layout code.
type svgDocument struct {
	paths []svgPath
	texts []svgText
}

// parseSVG renders f, and requires well-formed XML with finite coordinates and only the expected elements.
func parseSVG(t require.TestingT, f Figure) (document svgDocument) {
	type element struct {
		XMLName  xml.Name
		X        float64   `xml:"x,attr"`
		Y        float64   `xml:"y,attr"`
		PathData string    `xml:"d,attr"`
		Style    string    `xml:"style,attr"`
		Content  string    `xml:",chardata"`
		Children []element `xml:",any"`
	}
	content, err := f.SVG()
	require.NoError(t, err)
	var root element
	require.NoError(t, xml.Unmarshal(content, &root))
	for queue := []element{root}; len(queue) > 0; queue = append(queue[1:], queue[0].Children...) {
		switch e := queue[0]; e.XMLName.Local {
		case "text":
			document.texts = append(document.texts, svgText{e.X, -e.Y, e.Content})
		case "path":
			document.paths = append(document.paths, parsePath(t, e.PathData, e.Style))
		default:
			require.Contains(t, []string{"svg", "g", "image", "title"}, e.XMLName.Local)
		}
	}
	return document
}

func parsePath(t require.TestingT, pathData, style string) svgPath {
	path := svgPath{style: map[string]string{}}
	for i, field := range strings.FieldsFunc(pathData, func(r rune) bool { return strings.ContainsRune("MLZ,", r) }) {
		coordinate, err := strconv.ParseFloat(field, 64)
		if err != nil || !(math.Abs(coordinate) < math.Inf(1)) {
			require.Fail(t, "invalid coordinate", field)
		}
		if i%2 == 0 {
			path.x = append(path.x, coordinate)
		} else {
			path.y = append(path.y, coordinate)
		}
	}
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		path.style[property] = value
	}
	return path
}

func (d svgDocument) listTexts() (contents []string) {
	for _, text := range d.texts {
		contents = append(contents, text.content)
	}
	return contents
}

func (d svgDocument) findText(t require.TestingT, content string) svgText {
	require.Contains(t, d.listTexts(), content)
	return d.texts[slices.Index(d.listTexts(), content)]
}

// findAxisLines returns the tick marks and the L-shaped frames.
func (d svgDocument) findAxisLines() (ticks, frames []svgPath) {
	for _, path := range d.paths {
		if path.style["stroke"] != blackHex || path.style["stroke-width"] != "0.7" {
			continue
		}
		if len(path.x) == 2 {
			ticks = append(ticks, path)
		} else {
			frames = append(frames, path)
		}
	}
	return ticks, frames
}

// parsePanel returns the paths drawn after the axes of a single-panel figure, in data coordinates that it derives
// from the tick marks and their labels. On a log axis these are log10 of the values; on a category axis, points.
func parsePanel(t *testing.T, f Figure, axes Axes) (paths []svgPath) {
	t.Helper()
	document := parseSVG(t, f)
	ticks, frames := document.findAxisLines()
	require.Len(t, frames, 1)
	var xTicks, yTicks []labeledTick
	for _, mark := range ticks {
		// A label starts to the left of its tick: below an x tick, and level with a y tick.
		label := slices.MinFunc(document.texts, func(a, b svgText) int {
			return cmp.Compare(measureLabelDistance(a, mark), measureLabelDistance(b, mark))
		})
		value, err := strconv.ParseFloat(strings.ReplaceAll(label.content, "−", "-"), 64)
		require.NoError(t, err)
		if mark.x[0] == mark.x[1] {
			xTicks = append(xTicks, labeledTick{mark.x[0], value})
		} else {
			yTicks = append(yTicks, labeledTick{mark.y[0], value})
		}
	}
	frameIndex := slices.IndexFunc(document.paths, func(p svgPath) bool { return slices.Equal(p.x, frames[0].x) })
	for _, path := range document.paths[frameIndex+1:] {
		path.x = convertToData(path.x, xTicks, axes.LogX)
		path.y = convertToData(path.y, yTicks, axes.LogY)
		paths = append(paths, path)
	}
	return paths
}

func measureLabelDistance(label svgText, mark svgPath) float64 {
	if mark.x[0] == mark.x[1] {
		return math.Hypot(label.x+5-mark.x[0], 5*(label.y+10-mark.y[0]))
	}
	return math.Hypot(label.x+10-mark.x[0], 5*(label.y+3-mark.y[0]))
}

type labeledTick struct{ coordinate, value float64 }

func convertToData(coordinates []float64, ticks []labeledTick, isLog bool) []float64 {
	if len(ticks) == 0 {
		return coordinates
	}
	first, last := ticks[0], ticks[len(ticks)-1]
	if isLog {
		first.value, last.value = math.Log10(first.value), math.Log10(last.value)
	}
	return generateValues(len(coordinates), func(i int) float64 {
		return first.value + (last.value-first.value)*(coordinates[i]-first.coordinate)/(last.coordinate-first.coordinate)
	})
}

// filterPaths returns the paths whose style gives property the value.
func filterPaths(paths []svgPath, property, value string) []svgPath {
	return slices.DeleteFunc(slices.Clone(paths), func(p svgPath) bool { return p.style[property] != value })
}

// findPath returns the only path whose style gives property the value.
func findPath(t *testing.T, paths []svgPath, property, value string) svgPath {
	t.Helper()
	matches := filterPaths(paths, property, value)
	require.Len(t, matches, 1, "%s: %s", property, value)
	return matches[0]
}

// computeCentroids returns the centre of each marker.
func computeCentroids(markers []svgPath) (centers svgPath) {
	for _, m := range markers {
		centers.x = append(centers.x, floats.Sum(m.x)/float64(len(m.x)))
		centers.y = append(centers.y, floats.Sum(m.y)/float64(len(m.y)))
	}
	return centers
}

// coordinateTolerance covers the SVG's rounding to five digits, on axes that span about 10 units or less.
const coordinateTolerance = 2e-3

func assertCoordinates(t *testing.T, expected, actual []float64) {
	t.Helper()
	require.Len(t, actual, len(expected))
	assert.InDeltaSlice(t, expected, actual, coordinateTolerance)
}

func assertVertices(t *testing.T, expectedX, expectedY []float64, actual svgPath) {
	t.Helper()
	assertCoordinates(t, expectedX, actual.x)
	assertCoordinates(t, expectedY, actual.y)
}

// The fill-opacity of bands and of ridge densities.
const bandOpacityText, densityOpacityText = "0.27843", "0.34902"
