package cellruntime

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/deepuq/deepuq/internal/valuecodec"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

// Variable is a top-level variable of the notebook.
type Variable struct {
	Name    string
	Pointer any
	// PathPrefix starts the paths of the variable's update and lock files. It is unique to one declaration.
	PathPrefix string
}

func (v Variable) toCodec() valuecodec.Variable {
	return valuecodec.Variable{Name: v.Name, Pointer: v.Pointer}
}

// keptVariables are those to save when the cell succeeds.
var keptVariables = map[string]Variable{}

// RegisterType is [valuecodec.Register].
func RegisterType(pointer any) { valuecodec.Register(pointer) }

// RegisterSymbol is [valuecodec.RegisterSymbol].
func RegisterSymbol(name string, value any) { valuecodec.RegisterSymbol(name, value) }

// RegisterLiteral registers a function literal that captures no local variable, and returns it.
func RegisterLiteral[F any](name string, literal F) F {
	valuecodec.RegisterSymbol(name, literal)
	return literal
}

// Restore reads variables from one values file. It records those that are unreadable, for [Start] to report.
func Restore(path string, variables ...Variable) {
	var targets []valuecodec.Variable
	for _, variable := range variables {
		keptVariables[variable.Name] = variable
		targets = append(targets, variable.toCodec())
	}
	groupErr := cellreport.ReadValues(path, targets)
	if groupErr == nil {
		return
	}
	rejectedCount := len(report.Rejected)
	for target := range slices.Chunk(targets, 1) {
		if err := cellreport.ReadValues(path, target); err != nil {
			rejectVariable(target[0].Name, err)
		}
	}
	if len(report.Rejected) == rejectedCount {
		rejectVariable(targets[0].Name, groupErr)
	}
}

// Bind records that the cell's declaration bindingIndex has executed. A nil Pointer means a variable that is not saved.
func Bind(bindingIndex int, variable Variable) {
	report.Bindings[variable.Name] = bindingIndex
	keptVariables[variable.Name] = variable
	if variable.Pointer == nil {
		delete(keptVariables, variable.Name)
	}
}

func rejectVariable(name string, err error) {
	_, isUnsupported := errors.AsType[*valuecodec.UnsupportedError](err)
	report.Rejected[name] = cellreport.Rejection{Cause: err.Error(), IsUnsupported: isUnsupported}
}

func saveVariables() {
	var variables []valuecodec.Variable
	for _, name := range slices.Sorted(maps.Keys(keptVariables)) {
		variables = append(variables, keptVariables[name].toCodec())
	}
	groups, rejected := valuecodec.Partition(variables, cellreport.MaxVariableBytes)
	for name, err := range rejected {
		rejectVariable(name, err)
	}
	for index, group := range groups {
		path := fmt.Sprintf("%s-%d%s", config.PathPrefix, index, cellreport.ValuesSuffix)
		if err := writeValuesFile(path, group); err != nil {
			// The cell fails, so that a full disk does not destroy the variables' previous values.
			clear(report.Rejected)
			message := fmt.Sprintf("cannot save %s: %v", group.Members[0].Name, err)
			exitWithFailure(&cellreport.Failure{Name: "VariableError", Message: message})
		}
		report.Files = append(report.Files, path)
		for _, member := range group.Members {
			notifyWidgets(keptVariables[member.Name])
		}
	}
}

// writeValuesFile needs no atomic write, since the kernel learns of the file only from the report.
func writeValuesFile(path string, group *valuecodec.Group) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(cellreport.WriteValues(file, group), file.Close())
}
