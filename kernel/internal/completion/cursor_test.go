package completion

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/session"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

const earlierCell = `
type base struct{ Depth int }

// record is a row.
type record struct {
	base
	name string
}

// describe returns the name.
func (r *record) describe() string { return r.name }

var mine record
var run *study.Run
var table []int
`

// newAnalyzer returns the analyzer of a session that has run earlierCell.
func newAnalyzer(t *testing.T) Analyzer {
	const moduleRoot = "../../.."
	imports, err := cellimports.List(os.DirFS(moduleRoot))
	require.NoError(t, err)
	notebook := session.New(session.Options{ValuesDirectory: t.TempDir(), DefaultImports: imports})
	build := typeloader.Config{Directory: t.TempDir()}
	build.Env = []string{"GOFLAGS=-tags=externalweights,noxla"}
	root, err := filepath.Abs(moduleRoot)
	require.NoError(t, err)
	require.NoError(
		t,
		os.WriteFile(filepath.Join(build.Directory, "go.work"), []byte("go 1.27\nuse "+strconv.Quote(root)), 0o600),
	)

	cell, err := cellsyntax.Parse("In[1]", earlierCell)
	require.NoError(t, err)
	program, err := notebook.Compile(t.Context(), session.Request{Cell: cell, Build: build})
	require.NoError(t, err)
	_, err = notebook.Commit(program, cellreport.Report{Bindings: map[string]int{"mine": 0, "run": 1, "table": 2}})
	require.NoError(t, err)
	return func(cell *cellsyntax.Cell) (*session.Analysis, error) {
		return notebook.Analyze(t.Context(), cell, build)
	}
}

// splitCursor removes the cursor mark ‸ from text, and returns its offset. Without a mark, the cursor is at the end.
func splitCursor(text string) (code string, cursor int) {
	before, after, _ := strings.Cut(text, "‸")
	return before + after, len(before)
}
