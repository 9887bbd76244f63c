package cellruntime

import (
	"fmt"
	"io"
	"reflect"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/internal/valuecodec"
	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

// notifyWidgets lets a widget update a saved variable after the cell has ended.
func notifyWidgets(variable Variable) {
	detach.NotifySaved(detach.SavedVariable{
		Value:    reflect.ValueOf(variable.Pointer).Elem().Interface(),
		Save:     func() error { return saveUpdate(variable) },
		LockPath: variable.PathPrefix + cellreport.LockSuffix,
	})
}

// saveUpdate writes the variable's current value for the kernel to adopt when a later cell uses the variable.
func saveUpdate(variable Variable) error {
	groups, rejected := valuecodec.Partition([]valuecodec.Variable{variable.toCodec()}, cellreport.MaxVariableBytes)
	if err := rejected[variable.Name]; err != nil {
		return fmt.Errorf("cannot save %s: %w", variable.Name, err)
	}
	return atomicfile.Write(variable.PathPrefix+cellreport.UpdateSuffix, func(w io.Writer) error {
		return cellreport.WriteValues(w, groups[0])
	})
}
