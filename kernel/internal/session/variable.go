package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/deepuq/deepuq/internal/valuecodec"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

// variable is a top-level variable of an earlier cell.
type variable struct {
	// Member has the variable's name, and what its saved value refers to.
	valuecodec.Member
	// typeSource is the type in Go syntax. It is empty if a cell cannot write the type.
	typeSource string
	// staticTypeKeys are the notebook's types that typeSource mentions.
	staticTypeKeys []string
	// typeDefinitions holds the definition, when the value was saved, of each notebook type that it depends on.
	typeDefinitions map[string]string
	// label is the cell that last saved the variable, or failed to.
	label string
	// pathPrefix starts the paths of the variable's update and lock files.
	pathPrefix string
	// file is the path of the values file. If it is empty, rejection says why.
	file      string
	rejection cellreport.Rejection
	// isUnreadable is true if the value was saved, and a later cell failed to restore it.
	isUnreadable bool
}

// VariableError reports the use of a variable whose value is not available.
type VariableError struct{ message string }

func (e *VariableError) Error() string { return e.message }

func (s *scope) newVariableError(v variable) error {
	remedy := fmt.Sprintf("Run the cell that declares %s again", v.Name)
	switch {
	case v.rejection.IsUnsupported:
		remedy = fmt.Sprintf("Create it in this cell, or declare it as `var %s = …` to initialize it in each cell", v.Name)
	case v.file == "" && !v.isUnreadable:
		remedy = "Create it in this cell"
	}
	return &VariableError{
		fmt.Sprintf("%s was not kept after %s: %s. %s.", v.Name, v.label, s.explainUnavailable(v), remedy),
	}
}

// explainUnavailable returns why v cannot be restored, or "" if it can.
func (s *scope) explainUnavailable(v variable) string {
	if v.file == "" {
		return v.rejection.Cause
	}
	for _, key := range slices.Sorted(maps.Keys(v.typeDefinitions)) {
		if s.describeType(key) != v.typeDefinitions[key] {
			return fmt.Sprintf("its type %s was redefined", key)
		}
	}
	return ""
}

// describeType returns the text of a notebook type, and of the types and constants that it is defined with.
func (s *scope) describeType(key string) string {
	var builder strings.Builder
	visited := map[string]bool{}
	var visit func(key string)
	visit = func(key string) {
		if d := s.declarations[key]; d != nil && !visited[key] && (d.kind == token.TYPE || d.kind == token.CONST) {
			visited[key] = true
			builder.WriteString(d.normalizeText())
			for _, referenced := range d.keys {
				visit(referenced)
			}
		}
	}
	visit(key)
	return builder.String()
}

// qualifiedNamePattern matches the import path and the name in a type or symbol of package valuecodec.
var qualifiedNamePattern = regexp.MustCompile(`([\pL\pN_./~-]+)\.([\pL\pN_·]+)`)

// listMainKeys returns the notebook's names that occur in types or symbols.
func listMainKeys(qualifiedNames []string) (keys []string) {
	for _, match := range qualifiedNamePattern.FindAllStringSubmatch(strings.Join(qualifiedNames, " "), -1) {
		if match[1] == mainPackagePath {
			keys = append(keys, match[2])
		}
	}
	return keys
}

// listDependencyKeys returns the declarations that a program needs in order to restore v.
func (v variable) listDependencyKeys() []string {
	return slices.Concat(v.staticTypeKeys, listMainKeys(v.Types), listMainKeys(v.Symbols))
}

// adoptValuesFile makes a file the value of the variables that it holds.
func (s *scope) adoptValuesFile(path, label string) error {
	members, err := cellreport.ReadMembers(path)
	if err != nil {
		return fmt.Errorf("cannot read the saved variables: %w", err)
	}
	for _, member := range members {
		v := s.variables[member.Name]
		v.Member = member
		v.file = path
		v.label = label
		v.typeDefinitions = map[string]string{}
		for _, key := range slices.Concat(v.staticTypeKeys, listMainKeys(member.Types)) {
			v.typeDefinitions[key] = s.describeType(key)
			if d := s.declarations[key]; d == nil || d.kind != token.TYPE {
				v.reject(cellreport.Rejection{Cause: "it holds a value of type " + key + ", which is local to a function"})
			}
		}
		s.variables[member.Name] = v
	}
	return nil
}

func (v *variable) reject(rejection cellreport.Rejection) {
	v.file = ""
	v.rejection = rejection
}

// adoptUpdates takes over the values that widgets have saved since their cells ended.
func (s *Session) adoptUpdates(pathPrefix string) error {
	for name, v := range s.scope.variables {
		path := pathPrefix + "-updated-" + name + cellreport.ValuesSuffix
		err := os.Rename(v.pathPrefix+cellreport.UpdateSuffix, path)
		if err == nil {
			err = s.scope.adoptValuesFile(path, v.label)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// waitForUpdate blocks while a widget computes a new value of v, and reports whether there is an update to adopt.
func waitForUpdate(ctx context.Context, v variable, onWait func(name string)) (hasUpdate bool, err error) {
	lock := flock.New(v.pathPrefix+cellreport.LockSuffix, flock.SetFlag(os.O_RDONLY))
	isLocked, err := lock.TryRLock()
	if err == nil && !isLocked {
		onWait(v.Name)
		const retryInterval = 50 * time.Millisecond
		_, err = lock.TryRLockContext(ctx, retryInterval)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	_, statErr := os.Stat(v.pathPrefix + cellreport.UpdateSuffix)
	return statErr == nil, lock.Close()
}

// DeleteUnusedFiles deletes the reports, and the values that no variable has. Call it after each cell.
func (s *Session) DeleteUnusedFiles() {
	used := map[string]bool{}
	for _, v := range s.scope.variables {
		used[v.file] = true
		used[v.pathPrefix+cellreport.UpdateSuffix] = true
		used[v.pathPrefix+cellreport.LockSuffix] = true
	}
	// What cannot be listed or deleted now is deleted with the directory, when the kernel stops.
	entries, _ := os.ReadDir(s.options.ValuesDirectory)
	for _, entry := range entries {
		isBeingWritten := strings.HasPrefix(entry.Name(), ".")
		if path := filepath.Join(s.options.ValuesDirectory, entry.Name()); !used[path] && !isBeingWritten {
			_ = os.Remove(path)
		}
	}
}
