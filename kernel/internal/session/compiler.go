package session

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// Request is a cell to compile.
type Request struct {
	Cell *cellsyntax.Cell
	// Build says how the cell will be built.
	Build typeloader.Config
	// AllowInput is true if the front end can prompt for input.
	AllowInput bool
	// OnWait is called before Compile blocks until a widget has computed a variable's value.
	OnWait func(name string)
}

// Program is a compiled cell.
type Program struct {
	// Code is a file of package main that defines [EntryFunction]. It is empty if the cell only declares.
	Code string
	// PathPrefix starts the paths of the files of package cellreport.
	PathPrefix string
	// TestNames are the test, benchmark and example functions that a %test cell declares.
	TestNames []string
	Warnings  []string

	label    string
	scope    *scope
	bindings []*binding
}

// compiler holds the state of one call to Compile.
type compiler struct {
	Request
	// ctx is a field because the importer of go/types takes none.
	ctx     context.Context
	session *Session
	loader  *typeloader.Loader
	aliases *aliasTable
	// scope has the session's names, and the cell's declarations.
	scope   *scope
	program *Program

	isTest       bool
	declarations []*declaration
	statements   []*statement
	qualifiers   []*qualifier
	// importEdits replace package names with aliases. They are keyed by offset.
	importEdits map[int]cellsyntax.Edit
	// previousStorage renames the earlier variables that the cell declares again with another type.
	previousStorage map[string]string
	// userFiles are the contents of the Go files that the user has put in the build directory, by path.
	userFiles map[string][]byte
}

// statement is a top-level statement, with the results of its analysis.
type statement struct {
	cellsyntax.Statement
	references
	bindings []*binding
	// The statement is rendered as prefix, its edited text, and suffix.
	prefix, suffix string
	edits          []cellsyntax.Edit
}

// Compile generates the program for a cell. It returns [cellsyntax.Diagnostics], a [VariableError] or a
// [typeloader.ImportError] if the cell is at fault.
func (s *Session) Compile(ctx context.Context, request Request) (*Program, error) {
	s.sources[request.Cell.Filename()] = request.Cell.Source
	for {
		s.executionCount++
		pathPrefix := filepath.Join(s.options.ValuesDirectory, fmt.Sprint(s.executionCount))
		if err := s.adoptUpdates(pathPrefix); err != nil {
			return nil, err
		}
		c := s.newCompiler(ctx, request)
		c.program.PathPrefix = pathPrefix
		plan, err := c.analyzeCell()
		if err != nil {
			return nil, err
		}
		hasUpdate, err := c.waitForUpdates(plan)
		if err != nil {
			return nil, err
		}
		if !hasUpdate {
			return c.program, c.generateCode(plan)
		}
	}
}

func (s *Session) newCompiler(ctx context.Context, request Request) *compiler {
	c := &compiler{
		Request:         request,
		ctx:             ctx,
		session:         s,
		aliases:         &s.aliases,
		scope:           s.scope.clone(),
		importEdits:     map[int]cellsyntax.Edit{},
		previousStorage: map[string]string{},
		userFiles:       readUserFiles(request.Build.Directory),
	}
	c.program = &Program{label: request.Cell.Label, scope: c.scope}
	_, c.isTest = c.Cell.FindMagic("%test")
	s.loader = s.loader.Refresh(c.Build)
	c.loader = s.loader

	for _, node := range c.Cell.Declarations {
		for _, d := range splitDeclaration(c.Cell, node) {
			c.addDeclaration(d)
		}
	}
	for _, parsed := range sortInitializers(c.Cell) {
		if parsed.IsPackageLevel && c.isTest {
			c.addDeclaration(newVariableDeclaration(c.Cell, parsed.Node.(*ast.ValueSpec)))
		} else {
			c.statements = append(c.statements, &statement{Statement: parsed})
		}
	}
	return c
}

func (c *compiler) addDeclaration(d *declaration) {
	c.declarations = append(c.declarations, d)
	c.scope.addDeclaration(d)
}

// analyzeCell type-checks the cell, rewrites its statements, and returns what its program must include.
func (c *compiler) analyzeCell() (*programPlan, error) {
	if c.isTest && len(c.statements) > 0 {
		return nil, c.newDiagnostics(c.statements[0].Start, "a %test cell can hold only declarations")
	}
	if err := c.resolveImports(); err != nil {
		return nil, err
	}
	probe, err := c.probeStatements()
	if err != nil {
		return nil, err
	}
	if err := c.checkProbe(probe); err != nil {
		return nil, err
	}
	for c.convertUnsavableVariables(probe) {
		if probe, err = c.probeStatements(); err != nil {
			return nil, err
		}
	}
	c.bindVariables(probe)
	c.rewriteStatements(probe)

	// The cell's functions can now see its variables.
	render := func() string { return c.renderForCheck(c.findMentionedKeys()) }
	if _, err := c.resolveQualifiers(render, func(*qualifier) bool { return true }); err != nil {
		return nil, err
	}
	plan, err := c.planProgram()
	if err != nil {
		return nil, err
	}
	return plan, c.checkFinal(plan)
}

// probeStatements type-checks the statements as the body of a function, to infer the types of their variables.
func (c *compiler) probeStatements() (*checkResult, error) {
	variableNames := map[string]bool{}
	for _, s := range c.statements {
		for _, name := range s.ListDeclaredNames() {
			variableNames[name.Name] = true
		}
	}
	render := func() string { return c.renderScope(c.findMentionedKeys(), nil) + c.renderProbeFunction() }
	return c.resolveQualifiers(render, func(q *qualifier) bool {
		return !variableNames[q.name] || !c.isInFunctionBody(q.span.Start)
	})
}

// renderProbeFunction opens a block wherever a statement declares a variable again in a way that Go forbids.
func (c *compiler) renderProbeFunction() string {
	var builder strings.Builder
	builder.WriteString("func " + StatementsFunction + "() {\n")
	blockCount := 1
	declared := map[string]bool{}
	edits := slices.Collect(maps.Values(c.importEdits))
	for _, s := range c.statements {
		names := s.ListDeclaredNames()
		isDeclared := func(name *ast.Ident) bool { return declared[name.Name] }
		hasNewName := slices.ContainsFunc(names, func(name *ast.Ident) bool { return !isDeclared(name) })
		if slices.ContainsFunc(names, isDeclared) && (s.isVarSpec() || !hasNewName) {
			builder.WriteString("{\n")
			blockCount++
			clear(declared)
		}
		if s.isExpressionList() {
			opening, closing := wrapInCall(s.Span, c.aliases.get(runtimePath)+".DiscardValues")
			edits = append(edits, opening, closing)
		}
		builder.WriteString(s.renderKeyword() + c.Cell.Render(s.Span, edits) + "\n")
		for _, name := range names {
			declared[name.Name] = true
			builder.WriteString("_ = " + name.Name + "\n")
		}
	}
	return builder.String() + strings.Repeat("}\n", blockCount)
}

func (s *statement) isVarSpec() bool {
	_, isSpec := s.Node.(*ast.ValueSpec)
	return isSpec
}

func (s *statement) isExpressionList() bool {
	_, isList := s.Node.(*ast.CompositeLit)
	return isList
}

func (s *statement) renderKeyword() string {
	if s.isVarSpec() {
		return token.VAR.String()
	}
	return ""
}

func (c *compiler) isInFunctionBody(offset int) bool {
	return slices.ContainsFunc(c.Cell.Declarations, func(node ast.Decl) bool {
		function, ok := node.(*ast.FuncDecl)
		return ok && function.Body != nil && c.Cell.SpanOf(function.Body).Contains(offset)
	})
}

func (c *compiler) waitForUpdates(plan *programPlan) (hasUpdate bool, err error) {
	for name := range plan.restored {
		if hasUpdate, err := waitForUpdate(c.ctx, c.scope.variables[name], c.OnWait); hasUpdate || err != nil {
			return hasUpdate, err
		}
	}
	return false, nil
}

func (c *compiler) newDiagnostics(offset int, message string) error {
	return cellsyntax.Diagnostics{{Source: c.Cell.Source, Offset: offset, Message: message}}
}

func (c *compiler) addWarning(format string, arguments ...any) {
	if warning := fmt.Sprintf(format, arguments...); !slices.Contains(c.program.Warnings, warning) {
		c.program.Warnings = append(c.program.Warnings, warning)
	}
}
