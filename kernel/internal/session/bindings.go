package session

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellreport"
	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// binding is one declaration of a top-level variable in the cell.
type binding struct {
	// variable is what the session gets if the declaration is the last of its name to execute.
	variable
	index  int
	object types.Object
	// storage is the name of the variable in the program.
	storage string
	// isLocal is true if the variable cannot be a package-level one, and so is not saved.
	isLocal bool
	// isIgnored is true if the variable must not replace the declaration that has its name.
	isIgnored bool
	// initializer takes the variable's place if its value cannot be saved. It may be nil.
	initializer *declaration
}

func (c *compiler) findDefinedObject(probe *checkResult, name *ast.Ident) types.Object {
	return probe.info.Defs[probe.identifiers[c.Cell.SpanOf(name).Start]]
}

// convertUnsavableVariables turns into declarations the package-level variables that define command-line flags,
// that an init function of the cell uses, or whose types no cell can write. It reports whether there were any.
func (c *compiler) convertUnsavableVariables(probe *checkResult) (isChanged bool) {
	var initNames []string
	for _, node := range c.Cell.Declarations {
		if function, ok := node.(*ast.FuncDecl); ok && function.Recv == nil && isInitKey(function.Name.Name) {
			initNames = append(initNames, listFreeNames(function)...)
		}
	}
	c.statements = slices.DeleteFunc(c.statements, func(s *statement) bool {
		if !s.IsPackageLevel || !c.isSelfContained(probe, s) {
			return false
		}
		definesFlag := slices.ContainsFunc(probe.listUses(s.Span), func(offset int) bool {
			imported, ok := probe.findUse(offset).(*types.PkgName)
			return ok && imported.Imported().Path() == "flag"
		})
		needsInitializer := slices.ContainsFunc(s.ListDeclaredNames(), func(name *ast.Ident) bool {
			typeSource, _ := c.aliases.formatType(c.findDefinedObject(probe, name).Type())
			return typeSource == "" || slices.Contains(initNames, name.Name)
		})
		if len(s.ListDeclaredNames()) == 0 || !definesFlag && !needsInitializer {
			return false
		}
		d := newVariableDeclaration(c.Cell, s.Node.(*ast.ValueSpec))
		d.isRoot = definesFlag
		c.addDeclaration(d)
		isChanged = true
		return true
	})
	return isChanged
}

// isSelfContained reports whether a var specification can run before the cell's other statements.
func (c *compiler) isSelfContained(probe *checkResult, s *statement) bool {
	for _, offset := range probe.listUses(s.Span) {
		object := probe.findUse(offset)
		for _, other := range c.statements {
			for _, name := range other.ListDeclaredNames() {
				if object == c.findDefinedObject(probe, name) ||
					other == s && object.Name() == name.Name && probe.isPackageLevel(object) {
					return false
				}
			}
		}
	}
	return true
}

// bindVariables finds the cell's bindings, and chooses their storage.
func (c *compiler) bindVariables(probe *checkResult) {
	bindingsByName := map[string][]*binding{}
	for _, s := range c.statements {
		s.references = probe.collectReferences(s.Span)
		for _, name := range s.ListDeclaredNames() {
			if object := c.findDefinedObject(probe, name); object != nil {
				bindingsByName[name.Name] = append(bindingsByName[name.Name], c.addBinding(s, object))
			}
		}
	}
	for name, bindings := range bindingsByName {
		c.allocateStorage(probe, name, bindings)
	}
	for _, s := range c.statements {
		c.bindAssignments(probe, s)
	}
}

func (c *compiler) addBinding(s *statement, object types.Object) *binding {
	b := &binding{index: len(c.program.bindings), object: object, storage: object.Name()}
	b.Name = object.Name()
	b.label = c.Cell.Label
	b.pathPrefix = fmt.Sprintf("%s-binding-%d", c.program.PathPrefix, b.index)
	b.typeSource, b.staticTypeKeys = c.aliases.formatType(object.Type())
	s.keys = append(s.keys, b.staticTypeKeys...)
	if conflict := c.findNameConflict(b.Name); conflict != "" {
		b.isLocal, b.isIgnored = true, true
		c.addWarning("The variable %s is not kept for later cells, because %s has that name.", b.Name, conflict)
	} else if b.typeSource == "" {
		b.isLocal = true
		cause := fmt.Sprintf("its type %s is not exported", types.TypeString(object.Type(), (*types.Package).Name))
		b.reject(cellreport.Rejection{Cause: cause, IsUnsupported: true})
	}
	s.bindings = append(s.bindings, b)
	c.program.bindings = append(c.program.bindings, b)
	return b
}

// findNameConflict describes the declaration that a variable called name must not replace, if there is one.
func (c *compiler) findNameConflict(name string) string {
	_, isBuiltinFunction := types.Universe.Lookup(name).(*types.Builtin)
	d := c.scope.declarations[name]
	switch {
	case types.Universe.Lookup(name) != nil && !isBuiltinFunction:
		return "a predeclared type or constant"
	case name == mainKey || name == "init":
		return "a special function"
	case d == nil:
		return ""
	case d.kind == token.TYPE:
		return "a type"
	case d.isHidden:
		return "a function of the kernel"
	case d.source == c.Cell.Source:
		return "a declaration in this cell"
	}
	return ""
}

// allocateStorage gives the plain name to the last binding, so that functions see it. Bindings of one type share their
// storage, which makes declaring a variable again an assignment.
func (c *compiler) allocateStorage(probe *checkResult, name string, bindings []*binding) {
	last := bindings[len(bindings)-1]
	previous := c.scope.declarations[name]
	isNameTaken := previous != nil && (previous.kind == token.FUNC || c.isReachableBefore(name, bindings[0]))
	for _, b := range bindings {
		if b.isLocal || last.isLocal || isNameTaken || !types.Identical(b.object.Type(), last.object.Type()) {
			b.storage = mangleName(storageTag, b.index+1, name)
		}
	}
	if _, found := c.scope.variables[name]; found && last.storage == name {
		if object := probe.pkg.Scope().Lookup(name); !types.Identical(object.Type(), last.object.Type()) {
			c.previousStorage[name] = mangleName(storageTag, 0, name)
		}
	}
}

// isReachableBefore reports whether the statements up to the one that declares b can use the declaration key.
func (c *compiler) isReachableBefore(key string, b *binding) bool {
	roots := c.listEntryKeys()
	for _, s := range c.statements {
		if roots = append(roots, s.keys...); slices.Contains(s.bindings, b) {
			break
		}
	}
	return c.scope.findReachableKeys(roots)[key]
}

// bindAssignments lets a plain assignment give a new value to a variable whose previous value was not kept.
func (c *compiler) bindAssignments(probe *checkResult, s *statement) {
	assignment, ok := s.Node.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.ASSIGN {
		return
	}
	readKeys := probe.collectReferences(cellsyntax.Span{Start: c.Cell.SpanOf(assignment.Rhs[0]).Start, End: s.End}).keys
	for _, target := range assignment.Lhs {
		name, ok := target.(*ast.Ident)
		if !ok || slices.Contains(readKeys, name.Name) {
			continue
		}
		object := probe.findUse(c.Cell.SpanOf(name).Start)
		v, found := c.scope.variables[name.Name]
		if found && probe.isPackageLevel(object) && c.scope.explainUnavailable(v) != "" && c.previousStorage[v.Name] == "" {
			s.keys = slices.DeleteFunc(s.keys, func(key string) bool { return key == v.Name })
			c.addBinding(s, object)
		}
	}
}

// rewriteStatements makes the statements use their bindings' storage, and display or check their results.
func (c *compiler) rewriteStatements(probe *checkResult) {
	bindings := map[types.Object]*binding{}
	for _, b := range c.program.bindings {
		bindings[b.object] = b
	}
	assignedNames := c.findAssignedNames(probe)
	for _, s := range c.statements {
		nameEdits := c.listImportEdits(s.Span)
		targets := map[int]bool{}
		for _, name := range s.ListDeclaredNames() {
			span := c.Cell.SpanOf(name)
			targets[span.Start] = true
			if b := bindings[probe.info.ObjectOf(probe.identifiers[span.Start])]; b != nil {
				nameEdits = append(nameEdits, cellsyntax.Edit{Span: span, Text: s.redirectTarget(b, span.Start)})
			}
		}
		for _, offset := range probe.listUses(s.Span) {
			object := probe.findUse(offset)
			storage := ""
			if probe.isPackageLevel(object) {
				storage = c.previousStorage[object.Name()]
			} else if b := bindings[object]; b != nil && b.storage != b.Name {
				storage = b.storage
			}
			if storage != "" && !targets[offset] {
				span := cellsyntax.Span{Start: offset, End: offset + len(object.Name())}
				nameEdits = append(nameEdits, cellsyntax.Edit{Span: span, Text: storage})
			}
		}
		for _, b := range s.bindings {
			s.suffix += c.renderBindCall(b)
		}
		c.recordInitializer(probe, s, bindings, assignedNames)
		opening, closing := c.wrapExpressionStatements(probe, s)
		s.edits = slices.Concat(opening, nameEdits, c.hoistLiterals(probe, s, bindings), closing)
	}
}

// redirectTarget returns the name for b on the left of a declaration. For a package-level variable it is a temporary,
// which the statement's suffix copies, so that Go's rules for := and var apply unchanged.
func (s *statement) redirectTarget(b *binding, offset int) string {
	if b.isLocal {
		s.suffix += "_ = " + b.storage + "\n"
		return b.storage
	}
	temporary := mangleName(temporaryTag, offset, b.Name)
	if !slices.Contains(s.bindings, b) {
		s.prefix += fmt.Sprintf("var %s %s\n", temporary, b.typeSource)
	}
	s.suffix += fmt.Sprintf("%s = %s\n", b.storage, temporary)
	return temporary
}

func (c *compiler) renderBindCall(b *binding) string {
	if b.isIgnored {
		return ""
	}
	pointer := "&" + b.storage
	if b.isLocal {
		pointer = "nil"
	}
	return fmt.Sprintf("%s.Bind(%d, %s)\n", c.aliases.get(runtimePath), b.index, c.renderVariable(b.variable, pointer))
}

func (c *compiler) renderVariable(v variable, pointer string) string {
	return fmt.Sprintf("%s.Variable{Name: %q, Pointer: %s, PathPrefix: %q}",
		c.aliases.get(runtimePath), v.Name, pointer, v.pathPrefix)
}

// findAssignedNames returns the top-level variables that the statements assign to, in whole or in part.
// It warns of those that are initialized again in each cell.
func (c *compiler) findAssignedNames(probe *checkResult) map[string]bool {
	names := map[string]bool{}
	addTarget := func(target ast.Expr) {
		name := findRootName(target)
		names[name] = true
		object := probe.findUse(c.Cell.SpanOf(target).Start)
		if d := c.scope.declarations[name]; d != nil && d.kind == token.VAR && probe.isPackageLevel(object) {
			c.addWarning("The change to %s lasts only for this cell: its value cannot be saved, so it is initialized "+
				"again in each cell.", name)
		}
	}
	for _, s := range c.statements {
		ast.Inspect(s.Node, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.IncDecStmt:
				addTarget(node.X)
			case *ast.AssignStmt:
				for _, target := range node.Lhs {
					if node.Tok != token.DEFINE {
						addTarget(target)
					}
				}
			}
			_, isLiteral := node.(*ast.FuncLit)
			return !isLiteral
		})
	}
	return names
}

// recordInitializer keeps a package-level var specification, if running it again would give the variable's value.
func (c *compiler) recordInitializer(
	probe *checkResult, s *statement, bindings map[types.Object]*binding, assignedNames map[string]bool,
) {
	if !s.IsPackageLevel || len(s.Node.(*ast.ValueSpec).Values) == 0 {
		return
	}
	d := newVariableDeclaration(c.Cell, s.Node.(*ast.ValueSpec))
	d.edits = c.listImportEdits(d.span)
	d.references = collectLateBoundReferences(probe, d.span, bindings)
	for _, b := range s.bindings {
		if !assignedNames[b.Name] && !slices.Contains(d.keys, b.Name) {
			b.initializer = d
		}
	}
}

// collectLateBoundReferences returns the references of a span that a later cell will include as a declaration.
func collectLateBoundReferences(
	probe *checkResult,
	span cellsyntax.Span,
	bindings map[types.Object]*binding,
) references {
	result := probe.collectReferences(span)
	for _, offset := range probe.listUses(span) {
		if b := bindings[probe.findUse(offset)]; b != nil {
			result.keys = append(result.keys, b.Name)
		}
	}
	return result
}

// hoistLiterals makes a function literal that captures only top-level variables savable: this cell registers it under
// a name, and a later cell that restores it gets a function of that name.
func (c *compiler) hoistLiterals(
	probe *checkResult, s *statement, bindings map[types.Object]*binding,
) (edits []cellsyntax.Edit) {
	ast.PreorderStack(s.Node, nil, func(node ast.Node, stack []ast.Node) bool {
		literal, ok := node.(*ast.FuncLit)
		if !ok {
			return true
		}
		span := c.Cell.SpanOf(literal)
		if call, ok := stack[len(stack)-1].(*ast.CallExpr); ok && call.Fun == node || c.capturesLocal(probe, span, bindings) {
			return false
		}
		key := mangleName(functionTag, c.session.executionCount, fmt.Sprint("func", span.Start))
		c.scope.declarations[key] = &declaration{
			kind:       token.FUNC,
			source:     c.Cell.Source,
			span:       cellsyntax.Span{Start: span.Start + len("func"), End: span.End},
			prefix:     "func " + key,
			edits:      c.listImportEdits(span),
			references: collectLateBoundReferences(probe, span, bindings),
			isHidden:   true,
		}
		opening := fmt.Sprintf("%s.RegisterLiteral(%q, ", c.aliases.get(runtimePath), mainPackagePath+"."+key)
		edits = append(edits, cellsyntax.NewInsertion(span.Start, opening), cellsyntax.NewInsertion(span.End, ")"))
		return false
	})
	return edits
}

// capturesLocal reports whether the code in span uses a name that would mean something else in a later cell.
func (c *compiler) capturesLocal(probe *checkResult, span cellsyntax.Span, bindings map[types.Object]*binding) bool {
	return slices.ContainsFunc(probe.listUses(span), func(offset int) bool {
		object := probe.findUse(offset)
		if _, isImport := object.(*types.PkgName); isImport || object.Pkg() != probe.pkg || object.Parent() == nil {
			return false
		}
		if probe.isPackageLevel(object) {
			isReplaced := slices.ContainsFunc(c.program.bindings, func(b *binding) bool {
				return b.Name == object.Name() && b.storage != b.Name && !b.isIgnored
			})
			return isReplaced || c.previousStorage[object.Name()] != ""
		}
		if b := bindings[object]; b != nil {
			return b.storage != b.Name
		}
		position := probe.fileSet.Position(object.Pos())
		return !span.Contains(c.Cell.Offset(position.Line, position.Column))
	})
}

// isHoistedLiteral reports whether key names a function that hoistLiterals made.
func isHoistedLiteral(key string) bool { return strings.HasPrefix(key, "_"+string(functionTag)) }
