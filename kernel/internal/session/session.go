// Package session holds the declarations and variables of a notebook, and turns each cell into a Go program.
//
// [Session.Compile] type-checks a cell and generates a program with only the declarations that the cell can reach.
// The cell's top-level variables become package-level ones, which the program restores at its start and saves at its
// end. Nothing changes until [Session.Commit], so a cell that fails leaves the session as it was.
package session

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// Options configure a [Session].
type Options struct {
	// ValuesDirectory is a private directory for saved values and reports, which holds nothing else.
	ValuesDirectory string
	// DefaultImports are the import paths that a qualifier such as "rand" means first.
	DefaultImports []string
}

// Session is the state that outlives a cell. It is not safe for concurrent use.
type Session struct {
	options Options
	scope   *scope
	aliases aliasTable
	// sources holds each executed cell under its file name, for stack traces.
	sources        map[string]*cellsyntax.Source
	executionCount int
	loader         *typeloader.Loader
}

// scope is the package scope of the notebook. No name is both a declaration and a variable.
type scope struct {
	// declarations are keyed by name. A method's key is "Type~Method", as in GoNB.
	declarations map[string]*declaration
	variables    map[string]variable
	// imports maps the name of an explicit import to its path. A blank or dot import's key is "_~path" or ".~path".
	imports map[string]string
}

func (s *scope) clone() *scope {
	return &scope{maps.Clone(s.declarations), maps.Clone(s.variables), maps.Clone(s.imports)}
}

// New returns an empty session.
func New(options Options) *Session {
	s := &Session{options: options, sources: map[string]*cellsyntax.Source{}}
	s.Reset()
	return s
}

// Reset forgets all declarations, variables and imports.
func (s *Session) Reset() {
	s.scope = &scope{map[string]*declaration{}, map[string]variable{}, map[string]string{}}
	for _, helper := range parseHelpers(&s.aliases) {
		s.scope.addDeclaration(helper)
	}
	s.DeleteUnusedFiles()
}

// Remove forgets the declaration, variable or import with a key that [Session.ListDefinitions] gives.
func (s *Session) Remove(key string) (found bool) {
	_, isDeclaration := s.scope.declarations[key]
	_, isVariable := s.scope.variables[key]
	_, isImport := s.scope.imports[key]
	delete(s.scope.declarations, key)
	delete(s.scope.variables, key)
	delete(s.scope.imports, key)
	s.DeleteUnusedFiles()
	return isDeclaration || isVariable || isImport
}

// Definition describes one name of the notebook.
type Definition struct {
	// Kind is IMPORT, CONST, TYPE, VAR or FUNC.
	Kind token.Token
	Key  string
	// Detail is a variable's type and state, or an import's path.
	Detail string
}

// ListDefinitions returns what the notebook's cells have defined, sorted by kind and then by key.
func (s *Session) ListDefinitions() (definitions []Definition) {
	for key, path := range s.scope.imports {
		definitions = append(definitions, Definition{token.IMPORT, key, path})
	}
	for key, d := range s.scope.declarations {
		switch {
		case d.isHidden:
		case d.kind == token.VAR:
			definitions = append(definitions, Definition{d.kind, key, "(initialized in each cell that uses it)"})
		default:
			definitions = append(definitions, Definition{Kind: d.kind, Key: key})
		}
	}
	for name, v := range s.scope.variables {
		detail := demangleNames(v.typeSource)
		if cause := s.scope.explainUnavailable(v); cause != "" {
			detail = fmt.Sprintf("%s (not kept: %s)", detail, cause)
		}
		definitions = append(definitions, Definition{token.VAR, name, strings.TrimSpace(detail)})
	}
	slices.SortFunc(definitions, func(a, b Definition) int {
		return strings.Compare(a.Kind.String()+" "+a.Key, b.Kind.String()+" "+b.Key)
	})
	return definitions
}

// NewLabel returns an unused label for a cell with a Jupyter execution count.
func (s *Session) NewLabel(executionCount int) string {
	label := fmt.Sprintf("In[%d]", executionCount)
	for suffix := 2; s.sources["/"+label] != nil; suffix++ {
		label = fmt.Sprintf("In[%d.%d]", executionCount, suffix)
	}
	return label
}

// FindSource returns the cell that a file name in a stack trace stands for, or nil.
func (s *Session) FindSource(filename string) *cellsyntax.Source { return s.sources[filename] }
