package session

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// renderScope returns the declarations and earlier variables with the given keys, and the storage of bindings.
func (c *compiler) renderScope(keys map[string]bool, bindings []*binding) string {
	storageTypes := map[string]string{}
	for key := range keys {
		if v, found := c.scope.variables[key]; found {
			storageTypes[cmp.Or(c.previousStorage[key], key)] = cmp.Or(v.typeSource, "_unwritableType")
		}
	}
	for _, b := range bindings {
		if !b.isLocal {
			storageTypes[b.storage] = b.typeSource
		}
	}
	var builder strings.Builder
	for _, storage := range slices.Sorted(maps.Keys(storageTypes)) {
		fmt.Fprintf(&builder, "var %s %s\n", storage, storageTypes[storage])
	}
	isRendered := map[*declaration]bool{nil: true}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if d := c.scope.declarations[key]; !isRendered[d] && storageTypes[key] == "" {
			isRendered[d] = true
			builder.WriteString(d.render(func(key string) bool {
				return c.scope.declarations[key] == d && storageTypes[key] == ""
			}))
		}
	}
	return builder.String()
}

func (c *compiler) renderStatements() string {
	var builder strings.Builder
	for _, s := range c.statements {
		builder.WriteString(s.prefix + s.renderKeyword() + c.Cell.Render(s.Span, s.edits) + "\n" + s.suffix)
	}
	if name := c.findExecutedFunction(); name != "" {
		builder.WriteString(name + "()\n")
	}
	if c.scope.declarations[mainKey] != nil {
		builder.WriteString(userMainName + "()\n")
	}
	return builder.String()
}

func (c *compiler) renderForCheck(keys map[string]bool) string {
	return c.renderScope(keys, c.program.bindings) + "func " + StatementsFunction + "() {\n" + c.renderStatements() + "}\n"
}

// needsExecution reports whether the cell does more than declare.
func (c *compiler) needsExecution() bool {
	_, hasMagic := c.Cell.FindMagic("%%", "%main", "%exec", "%test")
	return hasMagic || len(c.statements) > 0 || slices.ContainsFunc(c.declarations, func(d *declaration) bool {
		return d.isRoot || d.kind == token.VAR || d == c.scope.declarations[mainKey]
	})
}

const programTemplate = `type _restorer struct{}

var _ = %[1]s.Start(%[1]s.Config{PathPrefix: %[2]q, AllowInput: %[3]t}, _restorer{})

func (_restorer) Restore() {
%[4]s}

%[5]s
func ` + EntryFunction + `() { %[1]s.Run(` + StatementsFunction + `) }

func ` + StatementsFunction + `() {
%[6]s}
`

// generateCode fills in the program's code and test names.
func (c *compiler) generateCode(plan *programPlan) error {
	if !c.needsExecution() {
		return nil
	}
	for _, key := range c.listEntryKeys() {
		if d := c.scope.declarations[key]; d != nil && d.source == c.Cell.Source && testNamePattern.MatchString(key) {
			c.program.TestNames = append(c.program.TestNames, key)
		}
	}
	scope, statements := c.renderScope(plan.keys, c.program.bindings), c.renderStatements()
	paths := c.aliases.findPaths(scope + statements)
	if slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, gonbUIPath) }) {
		statements = "defer " + c.aliases.get(gonbUIPath) + ".Sync()\n" + statements
	}
	if c.needsFlagParsing(paths) {
		statements = c.aliases.get("flag") + ".Parse()\n" + statements
	}
	blankImports := c.scope.listImports(blankImportPrefix)
	if slices.Contains(paths, modelPath) {
		blankImports = append(blankImports, widgetsPath) // It displays the progress of model.Fit.
	}

	registrations, err := c.renderRegistrations(plan, paths)
	if err != nil {
		return err
	}
	code := fmt.Sprintf(programTemplate, c.aliases.get(runtimePath), c.program.PathPrefix, c.AllowInput,
		registrations+c.renderRestoreCalls(plan), scope, statements)
	c.program.Code = c.renderFile(code, blankImports...)
	return nil
}

// needsFlagParsing reports whether the program, which imports paths, has flags that no main function of its own parses.
func (c *compiler) needsFlagParsing(paths []string) bool {
	magic, _ := c.Cell.FindMagic("%args", "%%", "%main", "%exec")
	return c.scope.declarations[mainKey] == nil && (magic.Arguments != "" || slices.Contains(paths, "flag"))
}

func (c *compiler) renderRestoreCalls(plan *programPlan) string {
	arguments := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(plan.restored)) {
		v := c.scope.variables[name]
		arguments[v.file] += ", " + c.renderVariable(v, "&"+cmp.Or(c.previousStorage[name], name))
	}
	var builder strings.Builder
	for _, file := range slices.Sorted(maps.Keys(arguments)) {
		fmt.Fprintf(&builder, "%s.Restore(%q%s)\n", c.aliases.get(runtimePath), file, arguments[file])
	}
	return builder.String()
}

// renderRegistrations returns the calls that tell valuecodec of the types and symbols that variables may refer to.
// paths are the packages that the user's code imports.
func (c *compiler) renderRegistrations(plan *programPlan, paths []string) (string, error) {
	if len(plan.restored) == 0 && len(c.program.bindings) == 0 {
		return "", nil
	}
	var typeNames, symbols []string
	for _, s := range c.statements {
		symbols = append(symbols, s.functionSymbols...)
	}
	for key := range plan.keys {
		if d := c.scope.declarations[key]; d != nil {
			symbols = append(symbols, d.functionSymbols...)
			if d.isFunctionValue() && key != mainKey {
				symbols = append(symbols, mainPackagePath+"."+key)
			}
		} else if plan.restored[key] {
			typeNames = append(typeNames, c.scope.variables[key].Types...)
			symbols = append(symbols, c.scope.variables[key].Symbols...)
		}
	}
	qualifiedNames := strings.Join(slices.Concat(typeNames, symbols), " ")
	for _, match := range qualifiedNamePattern.FindAllStringSubmatch(qualifiedNames, -1) {
		paths = append(paths, match[1])
	}
	packages, err := c.importWithLibraryDependencies(paths)
	if err != nil {
		return "", err
	}

	calls := map[string]bool{}
	for path, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if global, ok := pkg.Scope().Lookup(name).(*types.Var); ok && global.Exported() {
				if isSymbol(global) {
					symbols = append(symbols, path+"."+name)
				} else if typeSource, _ := c.aliases.formatType(global.Type()); typeSource == "" {
					calls[fmt.Sprintf("RegisterType(&%s.%s)", c.aliases.get(path), name)] = true
				}
			}
		}
	}
	for _, symbol := range symbols {
		if source, found := c.translateNames(symbol, packages, false); found {
			calls[fmt.Sprintf("RegisterSymbol(%q, %s)", symbol, source)] = true
		}
	}
	for _, typeName := range typeNames {
		if source, found := c.translateNames(typeName, packages, true); found {
			calls[fmt.Sprintf("RegisterType((*%s)(nil))", source)] = true
		}
	}
	var builder strings.Builder
	for _, call := range slices.Sorted(maps.Keys(calls)) {
		builder.WriteString(c.aliases.get(runtimePath) + "." + call + "\n")
	}
	return builder.String(), nil
}

// importWithLibraryDependencies returns, by path, the importable packages of paths and the library packages they link.
func (c *compiler) importWithLibraryDependencies(paths []string) (map[string]*types.Package, error) {
	isExcluded := func(path string) bool {
		return path == mainPackagePath || path == "unsafe" || strings.HasPrefix(path, runtimePath) ||
			!typeloader.IsImportable(path)
	}
	paths = slices.DeleteFunc(slices.Clone(paths), isExcluded)
	if err := c.loader.Preload(c.ctx, paths...); err != nil {
		return nil, err
	}
	for _, path := range paths {
		for _, dependency := range c.loader.Dependencies(path) {
			if isLibraryPath(dependency) && !isExcluded(dependency) {
				paths = append(paths, dependency)
			}
		}
	}
	packages := map[string]*types.Package{}
	for _, path := range paths {
		// A value that needs a package that no longer exists is reported when it is restored.
		if packages[path] == nil {
			if pkg, err := c.loader.Import(c.ctx, path); err == nil {
				packages[path] = pkg
			}
		}
	}
	return packages, c.ctx.Err()
}

// translateNames converts a type or symbol of package valuecodec to Go code. found is false if a cell cannot write it.
func (c *compiler) translateNames(
	text string,
	packages map[string]*types.Package,
	isType bool,
) (source string, found bool) {
	found = true
	source = qualifiedNamePattern.ReplaceAllStringFunc(text, func(qualifiedName string) string {
		path, name, _ := strings.CutLast(qualifiedName, ".")
		if path == mainPackagePath {
			d := c.scope.declarations[name]
			isShadowed := slices.ContainsFunc(c.program.bindings, func(b *binding) bool { return b.storage == name })
			found = found && d != nil && !isShadowed && (isType && d.kind == token.TYPE || !isType && d.isFunctionValue())
			return name
		}
		found = found && token.IsExported(name) && packages[path] != nil && packages[path].Scope().Lookup(name) != nil
		return c.aliases.get(path) + "." + name
	})
	return source, found
}
