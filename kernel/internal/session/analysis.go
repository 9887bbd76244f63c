package session

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// Analysis is the type information of a cell that is being edited.
type Analysis struct {
	// File is the generated program, and Package and Info describe it.
	File    *ast.File
	Package *types.Package
	Info    *types.Info
	Loader  *typeloader.Loader

	compiler *compiler
	result   *checkResult
}

// Analyze type-checks a cell that may have errors, and does not change the session.
func (s *Session) Analyze(ctx context.Context, cell *cellsyntax.Cell, build typeloader.Config) (*Analysis, error) {
	c := s.newCompiler(ctx, Request{Cell: cell, Build: build})
	if err := c.resolveImports(); err != nil {
		return nil, err
	}
	render := func() string { return c.renderScope(c.findMentionedKeys(), nil) + c.renderProbeFunction() }
	result, err := c.resolveQualifiers(render, func(*qualifier) bool { return true })
	if err != nil {
		return nil, err
	}
	return &Analysis{result.file, result.pkg, result.info, c.loader, c, result}, nil
}

// FindIdentifier returns the identifier of File that starts at an offset of the cell, or nil.
func (a *Analysis) FindIdentifier(offset int) *ast.Ident { return a.result.identifiers[offset] }

// FindDefaultPackage returns the explicit or default import that is called name, or nil.
func (a *Analysis) FindDefaultPackage(name string) *types.Package {
	if a.compiler.scope.imports[name] == "" && len(a.compiler.listDefaultImports(name)) == 0 {
		return nil
	}
	pkg, _ := a.compiler.findPackage(name) // A package that cannot be imported has nothing to offer.
	return pkg
}

// ListDefinitions returns the names that are defined for the cell, of which Package has only those that it mentions.
func (a *Analysis) ListDefinitions() (definitions []Definition) {
	scope := a.compiler.scope
	for _, path := range a.compiler.session.options.DefaultImports {
		definitions = append(definitions, Definition{token.IMPORT, cellimports.Name(path), path})
	}
	for key, path := range scope.imports {
		definitions = append(definitions, Definition{token.IMPORT, key, path})
	}
	for key, d := range scope.declarations {
		definitions = append(definitions, Definition{Kind: d.kind, Key: key})
	}
	for name := range maps.Keys(scope.variables) {
		definitions = append(definitions, Definition{Kind: token.VAR, Key: name})
	}
	return slices.DeleteFunc(definitions, func(d Definition) bool {
		return strings.Contains(d.Key, methodSeparator) || IsGeneratedName(d.Key)
	})
}

// FindDocumentation returns the doc comment of the notebook's declaration or method that defines object.
func (a *Analysis) FindDocumentation(object types.Object) string {
	position := a.result.fileSet.Position(object.Pos())
	for _, d := range a.compiler.scope.declarations {
		for _, span := range d.names {
			if d.source.Filename() == position.Filename && span.Start == d.source.Offset(position.Line, position.Column) {
				return d.documentation
			}
		}
	}
	return ""
}

// IsGeneratedName reports whether the kernel, and not the user, declared name.
func IsGeneratedName(name string) bool {
	return manglePattern.MatchString(name) || name == StatementsFunction
}
