package notebooks

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	maxCodeLineCount = 40
	// maxLineWidth is what JupyterLab shows without scrolling in a window of 1,280 pixels, with tabs of tabWidth.
	maxLineWidth = 104
	tabWidth     = 4
	tourName     = "00_tour.ipynb"
	// outputDirectory is the only directory that a notebook may write to. Git and go:embed ignore it.
	outputDirectory = "_output"
)

// multilineText is a string that a notebook stores as one string or as a list of lines. Other values keep their JSON.
type multilineText string

func (t *multilineText) UnmarshalJSON(raw []byte) error {
	var text string
	var lines []string
	switch {
	case json.Unmarshal(raw, &text) == nil:
		*t = multilineText(text)
	case json.Unmarshal(raw, &lines) == nil:
		*t = multilineText(strings.Join(lines, ""))
	default:
		*t = multilineText(raw)
	}
	return nil
}

type output struct {
	Type string                   `json:"output_type"`
	Text multilineText            `json:"text,omitempty"`
	Data map[string]multilineText `json:"data,omitempty"`
}

type cell struct {
	Type           string        `json:"cell_type"`
	Source         multilineText `json:"source"`
	ExecutionCount int           `json:"execution_count"`
	Outputs        []output      `json:"outputs"`
}

func (c cell) isCode() bool { return c.Type == "code" }

type notebook struct {
	Cells []cell `json:"cells"`
}

var (
	absolutePathPattern = regexp.MustCompile(
		`(?:^|[\s"'(=>:])(/(?:home|Users|root|tmp|var|private|usr|opt|mnt|work)/|[A-Z]:\\\w)\S*`)
	linkPattern       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeOrMathPattern = regexp.MustCompile("(?s)```.*?```|`[^`]*`|\\$\\$.*?\\$\\$|\\$[^$\n]*\\$")
	codeSpanPattern   = regexp.MustCompile("`([^`\n]+)`")
	exercisePattern   = regexp.MustCompile(`(?m)^\d+\. `)
	// temporaryDirectoryPattern matches every way to name a directory that a restart deletes.
	temporaryDirectoryPattern = regexp.MustCompile(`GONB_\w*DIR|TMPDIR|TempDir|MkdirTemp|CreateTemp|mktemp`)
	declarationPattern        = regexp.MustCompile(`(?m)^func (\([^)]*\) )?\w+\(`)
	importPattern             = regexp.MustCompile(`(?m)^import ".*"$`)
)

// writtenPathIndices maps the name of each function that changes a file to the indices of its path arguments.
var writtenPathIndices = map[string][]int{
	"Create": {0}, "OpenFile": {0}, "WriteFile": {0}, "Truncate": {0}, "Remove": {0}, "RemoveAll": {0},
	"Rename": {0, 1}, "Mkdir": {0}, "MkdirAll": {0}, "CopyFS": {0}, "OpenRoot": {0}, "Command": {0},
	"Save": {0}, "WriteDirectory": {0}, "sweep.WriteReport": {0}, "study.WriteReport": {1},
}

func readNotebook(directory fs.FS, name string) (n notebook, err error) {
	content, err := fs.ReadFile(directory, name)
	if err != nil {
		return n, err
	}
	err = json.Unmarshal(content, &n)
	return n, err
}

// parseCell parses a cell as a block of statements. It drops imports, and turns function declarations into literals.
func parseCell(source string) (ast.Node, error) {
	source = declarationPattern.ReplaceAllString(importPattern.ReplaceAllString(source, ""), "_ = func(")
	return parser.ParseExprFrom(token.NewFileSet(), "", "func() {"+source+"\n}", parser.SkipObjectResolution)
}

// listGoFeatures returns the kinds of syntax, the operators and the built-in functions in a syntax tree.
func listGoFeatures(root ast.Node) (features []string) {
	for node := range ast.Preorder(root) {
		features = append(features, strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast."))
		switch node := node.(type) {
		case *ast.AssignStmt:
			features = append(features, node.Tok.String())
		case *ast.BinaryExpr:
			features = append(features, node.Op.String())
		case *ast.UnaryExpr:
			features = append(features, "unary "+node.Op.String())
		case *ast.BranchStmt:
			features = append(features, node.Tok.String())
		case *ast.GenDecl:
			features = append(features, node.Tok.String())
		case *ast.IfStmt:
			if node.Init != nil {
				features = append(features, "if with a statement")
			}
		case *ast.CallExpr:
			if builtin, ok := types.Universe.Lookup(types.ExprString(node.Fun)).(*types.Builtin); ok {
				features = append(features, builtin.Name())
			}
		}
	}
	return features
}

// findTaughtFeatures returns the Go features in the notebook's code cells, and in the code spans of its prose.
func (n notebook) findTaughtFeatures() map[string]bool {
	var snippets []string
	for _, c := range n.Cells {
		if c.isCode() {
			snippets = append(snippets, string(c.Source))
			continue
		}
		for _, match := range codeSpanPattern.FindAllStringSubmatch(string(c.Source), -1) {
			snippets = append(snippets, strings.ReplaceAll(match[1], "…", ""))
		}
	}
	features := map[string]bool{}
	for _, snippet := range snippets {
		if root, err := parseCell(snippet); err == nil {
			for _, feature := range listGoFeatures(root) {
				features[feature] = true
			}
		}
	}
	return features
}

// findViolations lists where the notebook departs from the style. directory holds the targets of its links.
func (n notebook) findViolations(directory fs.FS, taughtFeatures map[string]bool) []string {
	violations := slices.Concat(n.checkStructure(), n.checkExercises())
	for i, c := range n.Cells {
		cellViolations := c.checkPaths()
		if c.isCode() {
			cellViolations = slices.Concat(cellViolations, c.checkSize(), c.checkOutputs(), c.checkSyntax(taughtFeatures))
		} else {
			cellViolations = append(cellViolations, c.checkLinks(directory)...)
		}
		for _, violation := range cellViolations {
			violations = append(violations, fmt.Sprintf("cell %d %s", i+1, violation))
		}
	}
	return violations
}

func (n notebook) checkStructure() (violations []string) {
	if len(n.Cells) == 0 || n.Cells[0].isCode() || !strings.HasPrefix(string(n.Cells[0].Source), "# ") {
		violations = append(violations, "does not start with a title")
	}
	for i, c := range n.Cells {
		if i > 0 && c.isCode() && n.Cells[i-1].isCode() {
			violations = append(violations, fmt.Sprintf("has no prose before cell %d", i+1))
		}
	}
	if !slices.ContainsFunc(n.Cells, func(c cell) bool { return len(c.Outputs) > 0 }) {
		violations = append(violations, "has no saved outputs: run make notebooks")
	}
	return violations
}

func (n notebook) checkExercises() []string {
	var prose strings.Builder
	hasSolutionCode := false
	for _, c := range n.Cells {
		if c.isCode() {
			hasSolutionCode = strings.Contains(prose.String(), "\n## Solutions")
		} else {
			prose.WriteString("\n" + string(c.Source))
		}
	}
	_, ending, _ := strings.Cut(prose.String(), "\n## Exercises")
	exercises, _, hasSolutions := strings.Cut(ending, "\n## Solutions")
	switch {
	case len(exercisePattern.FindAllString(exercises, -1)) < 2:
		return []string{`needs two or more numbered exercises under "## Exercises"`}
	case !hasSolutions || !hasSolutionCode:
		return []string{`needs code under "## Solutions", after the exercises`}
	}
	return nil
}

func (c cell) checkSize() (violations []string) {
	lines := strings.Split(strings.TrimSpace(string(c.Source)), "\n")
	if len(lines) > maxCodeLineCount {
		violations = append(violations, fmt.Sprintf("has %d lines: the maximum is %d", len(lines), maxCodeLineCount))
	}
	for i, line := range lines {
		if width := utf8.RuneCountInString(line) + (tabWidth-1)*strings.Count(line, "\t"); width > maxLineWidth {
			violations = append(violations,
				fmt.Sprintf("has %d columns in line %d: the maximum is %d", width, i+1, maxLineWidth))
		}
	}
	return violations
}

func (c cell) checkOutputs() (violations []string) {
	if c.ExecutionCount == 0 {
		violations = append(violations, "was not run: run make notebooks")
	}
	for _, o := range c.Outputs {
		if o.Type == "error" {
			violations = append(violations, "ended in an error")
		}
		if o.Data["application/vnd.jupyter.widget-view+json"] != "" {
			violations = append(violations, "has a live widget, which is blank without a kernel: run make notebooks")
		}
	}
	return violations
}

// checkSyntax allows no magic or shell command, whose writes [checkWrites] could not see.
func (c cell) checkSyntax(taughtFeatures map[string]bool) []string {
	root, err := parseCell(string(c.Source))
	if err != nil {
		return []string{fmt.Sprintf("is not plain Go: %v", err)}
	}
	untaught := map[string]bool{}
	for _, feature := range listGoFeatures(root) {
		if !taughtFeatures[feature] {
			untaught[feature] = true
		}
	}
	violations := checkWrites(root)
	if len(untaught) > 0 {
		violations = append(violations,
			fmt.Sprintf("uses Go that the tour does not show: %q", slices.Sorted(maps.Keys(untaught))))
	}
	return violations
}

// checkWrites requires each written path to be a literal inside outputDirectory. A variable that a user points at
// their own file then cannot be a destination.
func checkWrites(root ast.Node) (violations []string) {
	for node := range ast.Preorder(root) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			continue
		}
		function, isSelector := call.Fun.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		for _, index := range slices.Concat(
			writtenPathIndices[function.Sel.Name], writtenPathIndices[types.ExprString(function)],
		) {
			argument := types.ExprString(call.Args[index])
			literal, err := strconv.Unquote(argument)
			if directory, _, _ := strings.Cut(path.Clean(literal), "/"); err != nil || directory != outputDirectory {
				violations = append(violations,
					fmt.Sprintf("writes to %s, which is not a literal path in %s", argument, outputDirectory))
			}
		}
	}
	return violations
}

func (c cell) checkPaths() (violations []string) {
	if match := temporaryDirectoryPattern.FindString(string(c.Source)); match != "" {
		violations = append(violations, "uses a temporary directory, which a restart deletes: "+match)
	}
	texts := []multilineText{c.Source}
	for _, o := range c.Outputs {
		texts = append(texts, o.Text, o.Data["text/plain"], o.Data["text/html"], o.Data["text/markdown"])
	}
	for _, text := range texts {
		if match := absolutePathPattern.FindString(string(text)); match != "" {
			violations = append(violations, fmt.Sprintf("contains an absolute path: %.60s", match))
		}
	}
	return violations
}

// checkLinks allows no relative link out of the directory, since users get a copy of that alone.
func (c cell) checkLinks(directory fs.FS) (violations []string) {
	prose := codeOrMathPattern.ReplaceAllString(string(c.Source), "")
	for _, match := range linkPattern.FindAllStringSubmatch(prose, -1) {
		target, err := url.Parse(match[1])
		if err == nil && !target.IsAbs() {
			_, err = fs.Stat(directory, path.Clean(target.Path))
		}
		if err != nil {
			violations = append(violations, "has a broken link to "+match[1])
		}
	}
	return violations
}

func TestNotebooksFollowTheStyle(t *testing.T) {
	directory := os.DirFS(".")
	tour, err := readNotebook(directory, tourName)
	require.NoError(t, err)
	names, err := fs.Glob(directory, "*.ipynb")
	require.NoError(t, err)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			n, err := readNotebook(directory, name)
			require.NoError(t, err)
			assert.Empty(t, n.findViolations(directory, tour.findTaughtFeatures()))
			if name != tourName {
				assert.Contains(t, fmt.Sprint(tour.Cells), "("+name+")", "the tour must link to every notebook")
			}
		})
	}
}

func TestEachViolationIsFound(t *testing.T) {
	const (
		opening = iota
		code
		exercises
		solution
		closing
	)
	setCode := func(source multilineText) func([]cell) {
		return func(cells []cell) { cells[code].Source = source }
	}
	setData := func(mimeType string, value multilineText) func([]cell) {
		return func(cells []cell) { cells[code].Outputs[0].Data = map[string]multilineText{mimeType: value} }
	}
	tour := notebook{[]cell{{Type: "markdown", Source: "`x++`, `a.f(\"b\" + c)`, `x := 1`, `x = 2`, `if x { … }`"}}}
	for _, test := range []struct {
		expected string
		modify   func(c []cell)
	}{
		{"", func([]cell) {}},
		{"", setCode(`m.Save("_output/stars.model")`)},
		{"does not start", func(c []cell) { c[opening].Source = "Text" }},
		{"no prose before cell 5", func(c []cell) { c[closing] = c[solution] }},
		{"no saved outputs", func(c []cell) { c[code].Outputs = nil }},
		{"41 lines", func(c []cell) { c[code].Source += "x++" }},
		{"105 columns", setCode(multilineText("x++\n\t" + strings.Repeat("σ", maxLineWidth-tabWidth+1)))},
		{"was not run", func(c []cell) { c[solution].ExecutionCount = 0 }},
		{"ended in an error", func(c []cell) { c[code].Outputs[0].Type = "error" }},
		{"live widget", setData("application/vnd.jupyter.widget-view+json", "{}")},
		{"absolute path", func(c []cell) { c[code].Outputs[0].Text = "saved /home/me/model" }},
		{"absolute path", setData("text/html", `<p>C:\Users\me</p>`)},
		{"broken link", func(c []cell) { c[opening].Source += "[next](b.ipynb)" }},
		{"broken link", func(c []cell) { c[opening].Source += "[manual](../README.md)" }},
		{"numbered exercises", func(c []cell) { c[exercises].Source = "## Exercises\n1. One\n## Solutions" }},
		{"needs code", func(c []cell) { c[exercises].Source = "## Exercises\n1. One\n2. Two" }},
		{"not plain Go", setCode("%%writefile stars.csv")},
		{"not plain Go", setCode("!deepuq fit stars.csv > stars.csv")},
		{`does not show: ["%" "if with a statement"]`, setCode("if x := a % b; x {\n}")},
		{"writes to catalogue", setCode("os.WriteFile(catalogue, stars, mode)")},
		{"writes to catalogue", setCode("func write() { table.WriteFile(catalogue, rows) }")},
		{"writes to catalogue", setCode(`study.WriteReport(ctx, catalogue, runs, view)`)},
		{`writes to "_output/" + name`, setCode(`m.Save("_output/" + name)`)},
		{`writes to "stars.csv"`, setCode(`os.Create("stars.csv")`)},
		{`writes to "_output/../stars.csv"`, setCode(`os.Create("_output/../stars.csv")`)},
		{"temporary directory", setCode(`directory := os.Getenv("GONB_TMP_DIR")`)},
		{"temporary directory", func(c []cell) { c[opening].Source += "`deepuq fit --out $TMPDIR/stars.model`" }},
	} {
		cells := []cell{
			{Type: "markdown", Source: "# Title\n[a](a.ipynb#Title), [b](https://example.org/tmp/), `f[i](x)`, $E[y](x)$"},
			{
				Type: "code", Source: multilineText(strings.Repeat("x++\n", maxCodeLineCount)), ExecutionCount: 1,
				Outputs: []output{{Type: "stream", Text: "de/0d/output/0.1"}},
			},
			{Type: "markdown", Source: "## Exercises\n1. One\n2. Two\n## Solutions"},
			{Type: "code", Source: "x++", ExecutionCount: 2},
			{Type: "markdown", Source: "The end"},
		}
		test.modify(cells)
		actual := notebook{cells}.findViolations(fstest.MapFS{"a.ipynb": {}}, tour.findTaughtFeatures())
		if test.expected == "" {
			assert.Empty(t, actual)
		} else if assert.Len(t, actual, 1, test.expected) {
			assert.Contains(t, actual[0], test.expected)
		}
	}
}
