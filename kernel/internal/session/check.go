package session

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// The files in the build directory that hold a program. GoNB writes main.go or main_test.go beside them.
const (
	ProgramFilename     = "deepuq_cell.go"
	TestProgramFilename = "deepuq_cell_test.go"
)

// checkResult is a type-checked program.
type checkResult struct {
	fileSet     *token.FileSet
	file        *ast.File
	pkg         *types.Package
	info        *types.Info
	diagnostics cellsyntax.Diagnostics

	// identifiers and expressionStatements hold the cell's nodes by their offsets in the cell.
	identifiers          map[int]*ast.Ident
	expressionStatements map[int]*ast.ExprStmt
	callees              map[*ast.Ident]bool
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// readUserFiles returns the Go files in directory that neither GoNB nor the kernel wrote.
func readUserFiles(directory string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := os.ReadDir(directory) // The go command reports what is unreadable.
	for _, entry := range entries {
		name := entry.Name()
		isGenerated := name == ProgramFilename || name == "main.go" || strings.HasSuffix(name, "_test.go")
		if filepath.Ext(name) == ".go" && !isGenerated {
			files[name], _ = os.ReadFile(filepath.Join(directory, name))
		}
	}
	return files
}

// renderFile adds the package clause and the imports to code.
func (c *compiler) renderFile(code string, blankImports ...string) string {
	var builder strings.Builder
	builder.WriteString("package main\n\n")
	for _, path := range c.aliases.findPaths(code) {
		fmt.Fprintf(&builder, "import %s %q\n", c.aliases.get(path), path)
	}
	for _, path := range blankImports {
		fmt.Fprintf(&builder, "import _ %q\n", path)
	}
	return builder.String() + "\n" + code
}

// checkCode type-checks package-level code. It fails only if a package cannot be imported.
func (c *compiler) checkCode(code string) (*checkResult, error) {
	if err := c.loader.Preload(c.ctx, c.aliases.findPaths(code)...); err != nil {
		return nil, err
	}
	result := &checkResult{fileSet: token.NewFileSet(), info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Defs:  map[*ast.Ident]types.Object{},
		Uses:  map[*ast.Ident]types.Object{},
	}}
	// The cell has been parsed already. Only an incomplete one, for completion, can have syntax errors.
	result.file, _ = parser.ParseFile(result.fileSet, ProgramFilename, c.renderFile(code), parser.SkipObjectResolution)
	files := []*ast.File{result.file}
	for name, content := range c.userFiles {
		if file, err := parser.ParseFile(result.fileSet, name, content, parser.SkipObjectResolution); err == nil {
			files = append(files, file)
		}
	}

	var importErr error
	config := types.Config{
		Importer: importerFunc(func(path string) (*types.Package, error) {
			pkg, err := c.loader.Import(c.ctx, path)
			importErr = cmp.Or(importErr, err)
			return pkg, err
		}),
		Error: func(err error) { c.addDiagnostic(result, err) },
	}
	result.pkg, _ = config.Check(mainPackagePath, result.fileSet, files, result.info)
	result.indexNodes(c.Cell.Source)
	return result, importErr
}

func (c *compiler) addDiagnostic(result *checkResult, err error) {
	typeErr, _ := errors.AsType[types.Error](err)
	if strings.HasPrefix(typeErr.Msg, "\t") {
		return // It continues the previous error, with the position of a related declaration.
	}
	position := result.fileSet.Position(typeErr.Pos)
	diagnostic := cellsyntax.Diagnostic{Source: c.session.sources[position.Filename], Message: demangleNames(typeErr.Msg)}
	if position.Filename == c.Cell.Filename() {
		diagnostic.Source = c.Cell.Source
	}
	if diagnostic.Source != nil {
		diagnostic.Offset = diagnostic.Source.Offset(position.Line, position.Column)
	} else if c.userFiles[position.Filename] != nil {
		diagnostic.Message = position.String() + ": " + diagnostic.Message
	}
	result.diagnostics = append(result.diagnostics, diagnostic)
}

func (r *checkResult) indexNodes(source *cellsyntax.Source) {
	r.identifiers = map[int]*ast.Ident{}
	r.expressionStatements = map[int]*ast.ExprStmt{}
	r.callees = map[*ast.Ident]bool{}
	for node := range ast.Preorder(r.file) {
		position := r.fileSet.Position(node.Pos())
		if position.Filename != source.Filename() {
			continue
		}
		// Inserted text overruns into the offsets of later nodes, which then replace it here.
		switch offset := source.Offset(position.Line, position.Column); node := node.(type) {
		case *ast.Ident:
			r.identifiers[offset] = node
		case *ast.ExprStmt:
			r.expressionStatements[offset] = node
		case *ast.CallExpr:
			r.callees[findCalleeName(node)] = true
		}
	}
}

// findCalleeName returns the f of a call f() or x.f(), or nil.
func findCalleeName(call *ast.CallExpr) *ast.Ident {
	switch callee := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	}
	return nil
}

// lookupName returns what name means at an identifier's offset. isChecked is false if the program omits that offset.
func (r *checkResult) lookupName(name string, offset int) (object types.Object, isChecked bool) {
	identifier := r.identifiers[offset]
	if identifier == nil {
		return nil, false
	}
	_, object = cmp.Or(r.pkg.Scope().Innermost(identifier.Pos()), r.pkg.Scope()).LookupParent(name, identifier.Pos())
	return object, true
}

// listUses returns the offsets, in order, of the identifiers in span that refer to an object.
func (r *checkResult) listUses(span cellsyntax.Span) (offsets []int) {
	for offset := span.Start; offset < span.End; offset++ {
		if r.findUse(offset) != nil {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

func (r *checkResult) findUse(offset int) types.Object {
	if identifier := r.identifiers[offset]; identifier != nil {
		return r.info.Uses[identifier]
	}
	return nil
}

func (r *checkResult) isPackageLevel(object types.Object) bool {
	return object != nil && object.Parent() == r.pkg.Scope()
}

func (r *checkResult) collectReferences(span cellsyntax.Span) references {
	keys, symbols := map[string]bool{}, map[string]bool{}
	for _, offset := range r.listUses(span) {
		object := r.findUse(offset)
		function, isFunction := object.(*types.Func)
		switch {
		case r.isPackageLevel(object):
			keys[object.Name()] = true
		case isFunction && !r.callees[r.identifiers[offset]] && isSymbol(function):
			symbols[function.Pkg().Path()+"."+function.Name()] = true
		}
	}
	return references{slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(symbols))}
}

// isSymbol reports whether object is a package-level function or variable that can be registered with valuecodec.
func isSymbol(object types.Object) bool {
	switch object := object.(type) {
	case *types.Func:
		return object.Signature().Recv() == nil && object.Signature().TypeParams() == nil
	case *types.Var:
		_, isPointer := object.Type().Underlying().(*types.Pointer)
		return isPointer || types.IsInterface(object.Type())
	}
	return false
}

// checkProbe returns the errors that make the types of the cell's variables unreliable.
func (c *compiler) checkProbe(probe *checkResult) error {
	hasError := false
	for _, s := range c.statements {
		if err := c.checkVariableUses(probe, s); err != nil {
			return err
		}
		for _, name := range s.ListDeclaredNames() {
			object := probe.info.ObjectOf(probe.identifiers[c.Cell.SpanOf(name).Start])
			hasError = hasError || object == nil || !isValidType(object.Type())
		}
	}
	diagnostics := slices.DeleteFunc(slices.Clone(probe.diagnostics), func(d cellsyntax.Diagnostic) bool {
		return d.Source == c.Cell.Source && (c.isInFunctionBody(d.Offset) || c.isUnusedResult(d))
	})
	for _, d := range diagnostics {
		isInStatement := func(s *statement) bool { return s.Contains(d.Offset) }
		hasError = hasError || d.Source == c.Cell.Source && slices.ContainsFunc(c.statements, isInStatement)
	}
	if !hasError {
		return nil
	}
	return c.selectDiagnostics(diagnostics)
}

// isUnusedResult reports whether d only says that the last expression, which will be displayed, is not used.
func (c *compiler) isUnusedResult(d cellsyntax.Diagnostic) bool {
	last := c.findLastExpression()
	return last != nil && last.Contains(d.Offset) && strings.HasSuffix(d.Message, " is not used")
}

// checkVariableUses rejects a statement that reads an unavailable variable, whose other errors would mislead.
func (c *compiler) checkVariableUses(probe *checkResult, s *statement) error {
	for _, offset := range probe.listUses(s.Span) {
		object := probe.findUse(offset)
		if v, found := c.scope.variables[object.Name()]; found && probe.isPackageLevel(object) &&
			!isValidType(object.Type()) {
			return c.scope.newVariableError(v)
		}
	}
	return nil
}

// checkFinal type-checks the rewritten cell, with everything that its declarations and statements use.
func (c *compiler) checkFinal(plan *programPlan) error {
	roots := slices.Collect(maps.Keys(plan.keys))
	for _, d := range c.declarations {
		roots = slices.AppendSeq(roots, maps.Keys(d.names))
	}
	keys := c.scope.findReachableKeys(roots)
	result, err := c.checkCode(c.renderForCheck(keys))
	if err != nil || len(result.diagnostics) == 0 {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		object := result.pkg.Scope().Lookup(key)
		if v, found := c.scope.variables[key]; found && object != nil && !isValidType(object.Type()) {
			return c.scope.newVariableError(v)
		}
	}
	return c.selectDiagnostics(result.diagnostics)
}

// selectDiagnostics returns the first errors of this cell or, if it has none, of the earlier cells that it uses.
func (c *compiler) selectDiagnostics(all cellsyntax.Diagnostics) error {
	const maxDiagnosticCount = 5
	selected := slices.DeleteFunc(slices.Clone(all), func(d cellsyntax.Diagnostic) bool {
		return d.Source != c.Cell.Source
	})
	slices.SortStableFunc(selected, func(a, b cellsyntax.Diagnostic) int { return a.Offset - b.Offset })
	if len(selected) == 0 {
		selected = all
	}
	if len(selected) == 0 {
		return nil
	}
	isReported := map[string]bool{}
	selected = slices.DeleteFunc(selected, func(d cellsyntax.Diagnostic) bool {
		isDuplicate := isReported[d.Message]
		isReported[d.Message] = true
		return isDuplicate
	})
	selected = selected[:min(len(selected), maxDiagnosticCount)]
	for index := range selected {
		selected[index].Message += c.findHint(selected[index])
	}
	return selected
}

var assignmentPattern = regexp.MustCompile(`^[\pL\pN_]+ *=[^=]`)

// findHint explains an error whose cause is in another cell, or is a habit from Python.
func (c *compiler) findHint(d cellsyntax.Diagnostic) string {
	if strings.HasPrefix(d.Message, "undefined: ") && d.Source != nil &&
		assignmentPattern.MatchString(d.Source.Text[d.Offset:]) {
		return " (declare a variable with :=)"
	}
	if rest, found := strings.CutPrefix(d.Message, "invalid operation: cannot call "); found {
		name, _, _ := strings.Cut(rest, " ")
		if v, found := c.scope.variables[name]; found {
			return fmt.Sprintf(" (%s is a variable of %s; `%%rm %[1]s` removes it)", name, v.label)
		}
	}
	if d.Source != nil && d.Source != c.Cell.Source {
		return fmt.Sprintf(" (this cell uses code from %s that no longer compiles)", d.Source.Label)
	}
	return ""
}
