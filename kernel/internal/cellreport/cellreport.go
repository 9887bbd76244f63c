// Package cellreport defines the files through which a cell's process reports to the kernel.
//
// They are in the session's private directory, and last no longer than the kernel.
package cellreport

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"

	"github.com/deepuq/deepuq/internal/valuecodec"
)

// MaxVariableBytes limits the memory that one saved variable refers to.
const MaxVariableBytes int64 = 2 << 30

// Suffixes of an execution's path prefix.
const (
	// StartedSuffix names the empty file that marks the end of compilation.
	StartedSuffix = ".started"
	// ReportSuffix names the file that holds the [Report], as JSON.
	ReportSuffix = ".report"
	// ValuesSuffix ends the name of each values file.
	ValuesSuffix = ".values"
)

// Suffixes of a variable's path prefix.
const (
	// UpdateSuffix names a values file that a widget wrote after its cell had ended.
	UpdateSuffix = ".update"
	// LockSuffix names the file that a widget locks while an update is pending.
	LockSuffix = ".lock"
)

// Report is the outcome of a cell that did not exit or crash.
type Report struct {
	// Failure is nil if the cell succeeded. Otherwise only Rejected is set beside it, with the unreadable variables.
	Failure *Failure
	// Result is the text of the last expression, if there is one.
	Result string
	// Bindings maps a variable's name to the index of its last executed declaration in the cell.
	Bindings map[string]int
	// Files are the paths of the values files.
	Files []string
	// Rejected maps the name of each variable that could not be saved to the cause.
	Rejected map[string]Rejection
}

// Rejection is the reason why a variable cannot be saved or restored.
type Rejection struct {
	// Cause is a clause such as "it holds a channel".
	Cause string
	// IsUnsupported is true if the cause is the kind of value, and not its size or the file system.
	IsUnsupported bool
}

// Failure is an error or a panic that ended a cell.
type Failure struct {
	// Name is the kind of failure, such as "Panic".
	Name    string
	Message string
	// Frames is the call stack, innermost first.
	Frames []Frame
}

// Frame is a call in progress.
type Frame struct {
	Function, File string
	Line           int
}

// WriteValues writes a values file: the group's members as one line of JSON, then their encoded values.
func WriteValues(w io.Writer, group *valuecodec.Group) error {
	if err := json.NewEncoder(w).Encode(group.Members); err != nil {
		return err
	}
	return group.Encode(w)
}

// ReadMembers returns the members of a values file, and does not read their values.
func ReadMembers(path string) (members []valuecodec.Member, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(line, &members)
	return members, err
}

// ReadValues restores variables from a values file.
func ReadValues(path string, variables []valuecodec.Variable) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	_, encoded, _ := bytes.Cut(content, []byte("\n"))
	return valuecodec.Decode(encoded, variables)
}
