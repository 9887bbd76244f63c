package session

import (
	"fmt"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
)

// programPlan is what a cell's program includes.
type programPlan struct {
	// keys are the declarations and earlier variables that the program can reach.
	keys map[string]bool
	// restored are the variables whose saved values it may read.
	restored map[string]bool
}

// listDependencies returns the keys that must be in a program that has key.
func (s *scope) listDependencies(key string) []string {
	d := s.declarations[key]
	if d == nil {
		return s.variables[key].listDependencyKeys()
	}
	keys := slices.Clone(d.keys)
	if d.kind == token.TYPE {
		for methodKey, method := range s.declarations {
			if method.receiver == key {
				keys = append(keys, methodKey)
			}
		}
	}
	return keys
}

func (s *scope) findReachableKeys(roots []string) map[string]bool {
	keys := map[string]bool{}
	for len(roots) > 0 {
		key := roots[len(roots)-1]
		roots = roots[:len(roots)-1]
		if !keys[key] {
			keys[key] = true
			roots = append(roots, s.listDependencies(key)...)
		}
	}
	return keys
}

func listIdentifiers(code string) (names []string) {
	for _, t := range cellsyntax.ScanTokens(code) {
		if t.Kind == token.IDENT {
			names = append(names, t.Literal)
		}
	}
	return names
}

// findMentionedKeys returns a superset of the keys that the cell can reach, without type information.
func (c *compiler) findMentionedKeys() map[string]bool {
	roots := listIdentifiers(c.Cell.Text)
	for _, d := range c.declarations {
		roots = slices.AppendSeq(roots, maps.Keys(d.names))
	}
	return c.scope.findReachableKeys(append(roots, c.listEntryKeys()...))
}

var testNamePattern = regexp.MustCompile(`^(Test|Benchmark|Example|Fuzz)[^~]*$`)

// listEntryKeys returns the declarations that run although no statement mentions them.
func (c *compiler) listEntryKeys() (keys []string) {
	testMagic, _ := c.Cell.FindMagic("%test")
	for _, key := range slices.Sorted(maps.Keys(c.scope.declarations)) {
		d := c.scope.declarations[key]
		isNew := d.source == c.Cell.Source
		isTest := c.isTest && d.kind == token.FUNC && testNamePattern.MatchString(key)
		if d.isRoot || key == mainKey || isNew && d.kind == token.VAR ||
			isTest && (isNew || testMagic.Arguments != "" || key == "TestMain") {
			keys = append(keys, key)
		}
	}
	if name := c.findExecutedFunction(); name != "" {
		keys = append(keys, name)
	}
	for _, content := range c.userFiles {
		for _, name := range listIdentifiers(string(content)) {
			if c.scope.declarations[name] != nil {
				keys = append(keys, name)
			}
		}
	}
	return keys
}

// findExecutedFunction returns the function that a %exec magic names, or "".
func (c *compiler) findExecutedFunction() string {
	magic, _ := c.Cell.FindMagic("%exec")
	name, _, _ := strings.Cut(magic.Arguments, " ")
	return name
}

// planner follows the statements in order, and restores a variable only if it is used before it is declared again.
type planner struct {
	*compiler
	programPlan
	// declared are the names that the statements so far have declared.
	declared map[string]bool
}

func (c *compiler) planProgram() (*programPlan, error) {
	p := &planner{c, programPlan{map[string]bool{}, map[string]bool{}}, map[string]bool{}}
	for _, key := range c.listEntryKeys() {
		if err := p.visitKey(key, ""); err != nil {
			return nil, err
		}
	}
	for _, s := range c.statements {
		for _, key := range s.keys {
			if err := p.visitKey(key, ""); err != nil {
				return nil, err
			}
		}
		for _, b := range s.bindings {
			p.declared[b.Name] = p.declared[b.Name] || b.storage == b.Name
		}
	}
	return &p.programPlan, nil
}

// visitKey adds key and its dependencies to the plan. user is the declaration that refers to key, if one does.
func (p *planner) visitKey(key, user string) error {
	v, isVariable := p.scope.variables[key]
	if p.declared[key] {
		return nil
	}
	if isVariable && user != "" && p.previousStorage[key] != "" {
		return &VariableError{fmt.Sprintf("this cell changes the type of %s, but first uses %s, which reads it. "+
			"Declare %[1]s in a cell of its own.", key, demangleNames(user))}
	}
	if p.keys[key] {
		return nil
	}
	p.keys[key] = true
	if isVariable {
		if err := p.restoreVariable(v); err != nil {
			return err
		}
	}
	for _, dependency := range p.scope.listDependencies(key) {
		if err := p.visitKey(dependency, key); err != nil {
			return err
		}
	}
	return nil
}

// restoreVariable adds v, and the variables that share memory with it, to those that the program restores.
func (p *planner) restoreVariable(v variable) error {
	if p.scope.explainUnavailable(v) != "" {
		return p.scope.newVariableError(v)
	}
	p.restored[v.Name] = true
	for _, name := range slices.Sorted(maps.Keys(p.scope.variables)) {
		other := p.scope.variables[name]
		isReplaced := slices.ContainsFunc(p.program.bindings, func(b *binding) bool { return b.Name == name })
		if other.file == v.file && !isReplaced && p.scope.explainUnavailable(other) == "" {
			if err := p.visitKey(name, ""); err != nil {
				return err
			}
		}
	}
	return nil
}
