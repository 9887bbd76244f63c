package session

import (
	"fmt"
	"maps"
	"slices"

	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

// Commit makes the declarations and variables of a successful program part of the session, and returns warnings.
// report is empty if the program did not run, or saved nothing.
func (s *Session) Commit(program *Program, report cellreport.Report) (warnings []string, err error) {
	scope := program.scope
	delete(scope.declarations, mainKey)
	for name, index := range report.Bindings {
		scope.variables[name] = program.bindings[index].variable
		delete(scope.declarations, name)
	}
	for _, name := range slices.Sorted(maps.Keys(report.Rejected)) {
		rejection := report.Rejected[name]
		index, isDeclared := report.Bindings[name]
		if isDeclared && rejection.IsUnsupported && program.bindings[index].initializer != nil {
			scope.declarations[name] = program.bindings[index].initializer
			delete(scope.variables, name)
			continue
		}
		v := scope.variables[name]
		v.label = program.label
		v.reject(rejection)
		scope.variables[name] = v
		if !rejection.IsUnsupported {
			warnings = append(warnings, fmt.Sprintf("The variable %s is not kept: %s.", name, rejection.Cause))
		}
	}
	for _, path := range report.Files {
		if err := scope.adoptValuesFile(path, program.label); err != nil {
			return nil, err
		}
	}
	scope.deleteUnusedLiterals()
	s.scope = scope
	return warnings, nil
}

// DiscardUnreadable marks the variables that a program could not restore, and returns the error for the first.
// report.Rejected must not be empty.
func (s *Session) DiscardUnreadable(report cellreport.Report) error {
	names := slices.Sorted(maps.Keys(report.Rejected))
	for _, name := range names {
		v := s.scope.variables[name]
		v.reject(report.Rejected[name])
		v.isUnreadable = true
		s.scope.variables[name] = v
	}
	return s.scope.newVariableError(s.scope.variables[names[0]])
}

func (s *scope) deleteUnusedLiterals() {
	used := map[string]bool{}
	for _, v := range s.variables {
		for _, key := range listMainKeys(v.Symbols) {
			used[key] = true
		}
	}
	maps.DeleteFunc(s.declarations, func(key string, d *declaration) bool {
		return d.isHidden && isHoistedLiteral(key) && !used[key]
	})
}
