package server

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellsyntax"
	"github.com/deepuq/deepuq/kernel/internal/gonb"
	"github.com/deepuq/deepuq/kernel/internal/typeloader"
)

// magicErrorPrefix starts GoNB's message for a magic that failed.
const magicErrorPrefix = "executing special commands in cell: "

// settings mirrors the state that magics have given GoNB.
type settings struct {
	env        map[string]string
	buildFlags []string
	autoGet    bool
	// magics restore that state if GoNB has to be started again.
	magics []string
}

func (s *settings) recordMagic(magic cellsyntax.Magic) {
	switch magic.Name {
	case "%env":
		if index := strings.IndexAny(magic.Arguments, "= \t"); index > 0 {
			s.env[magic.Arguments[:index]] = strings.Trim(strings.TrimSpace(magic.Arguments[index+1:]), `"`)
		}
	case "%goflags":
		if magic.Arguments != "" {
			s.buildFlags = splitArguments(magic.Arguments)
		}
	case "%cd":
	default:
		return
	}
	s.magics = append(s.magics, magic.String())
}

var argumentPattern = regexp.MustCompile(`(?:[^\s"]|"[^"]*"?)+`)

// splitArguments splits text at the spaces outside double quotes, and drops the quotes and empty arguments.
func splitArguments(text string) (arguments []string) {
	for _, argument := range argumentPattern.FindAllString(text, -1) {
		if argument = strings.ReplaceAll(argument, `"`, ""); argument != "" {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

func (s *settings) getEnv(name string) string { return cmp.Or(s.env[name], os.Getenv(name)) }

func (s *settings) newBuildConfig(client *gonb.Client) typeloader.Config {
	env := []string{"TMPDIR=" + client.TemporaryDirectory}
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		if strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "CGO_") {
			env = append(env, name+"="+s.env[name])
		}
	}
	return typeloader.Config{
		Directory: client.BuildDirectory, Env: env, BuildFlags: s.buildFlags, ProcessGroup: client.ProcessGroup,
	}
}

// runLineMagics runs magics in order, and returns those that must go to GoNB in one request with the program.
func (e *execution) runLineMagics(magics []cellsyntax.Magic) (programMagics []string, err error) {
	var pending []string
	for _, magic := range magics {
		switch magic.Name {
		case "%%", "%main", "%args":
			if magic.Arguments != "" {
				programMagics = append(programMagics, "%args "+magic.Arguments)
			}
		case "%exec":
			if magic.Arguments == "" {
				return nil, errors.New("%exec needs the name of a function")
			}
			_, arguments, _ := strings.Cut(magic.Arguments, " ")
			programMagics = append(programMagics, "%args "+arguments)
		case "%wasm":
			// GoNB looks for wasm_exec.js where Go 1.23 had it, and after that failure builds the next cell for wasm.
			return nil, errors.New("%wasm is not available: GoNB does not support it with this version of Go")
		case "%capture":
			programMagics = append(programMagics, magic.String())
		case "%test":
		case "%with_inputs", "%with_password":
			pending = append(pending, magic.String()) // It applies to the next shell command of its request.
		default:
			if !e.runSessionMagic(magic) {
				if err := e.runMagics(strings.Join(append(pending, magic.String()), "\n")); err != nil {
					return nil, err
				}
				e.kernel.sessionMutex.Lock()
				e.kernel.settings.recordMagic(magic)
				e.kernel.sessionMutex.Unlock()
			}
			if magic.Name == "!" {
				pending = nil
			}
		}
	}
	return programMagics, nil
}

func (e *execution) runMagics(code string) error {
	failure, err := e.callGoNB(code, e.forwardOutput, nil)
	if failure != "" {
		return errors.New(strings.TrimPrefix(failure, magicErrorPrefix))
	}
	return err
}

// runSessionMagic runs a magic that concerns the notebook's definitions, and reports whether nothing is left for GoNB.
func (e *execution) runSessionMagic(magic cellsyntax.Magic) (isDone bool) {
	k := e.kernel
	k.sessionMutex.Lock()
	defer k.sessionMutex.Unlock()
	switch magic.Name {
	case "%ls", "%list", "%who", "%whos":
		var builder strings.Builder
		for _, d := range k.session.ListDefinitions() {
			builder.WriteString(strings.TrimSpace(fmt.Sprintf("%-6s %s %s", d.Kind, d.Key, d.Detail)) + "\n")
		}
		e.printText("stdout", cmp.Or(builder.String(), "Nothing is defined.\n"))
	case "%rm", "%remove":
		for key := range strings.FieldsSeq(magic.Arguments) {
			if k.session.Remove(key) {
				e.printText("stdout", "Removed "+key+".\n")
			} else {
				e.printText("stderr", key+" is not defined.\n")
			}
		}
	case "%autoget", "%noautoget":
		k.settings.autoGet = magic.Name == "%autoget"
	case "%reset":
		if magic.Arguments == "" {
			k.session.Reset()
		}
		return false
	default:
		return false
	}
	return true
}

// formatTestMagic gives %test the arguments that GoNB would choose if it had seen the cell's tests.
func formatTestMagic(magic cellsyntax.Magic, testNames []string) string {
	if magic.Arguments != "" {
		return magic.String()
	}
	pattern := "^(" + strings.Join(testNames, "|") + ")$"
	return fmt.Sprintf("%%test -test.v -test.run=%s -test.bench=%[1]s", pattern)
}

// xlaPattern matches a string literal that names an XLA backend, or an import of the XLA bindings.
var xlaPattern = regexp.MustCompile("[\"`](xla[:\"`]|github.com/gomlx/go-xla)")

// selectGoFlags links XLA into a program that asks for it, which is slower. It returns a function that undoes that.
func (e *execution) selectGoFlags(code string) (restore func(), err error) {
	k := e.kernel
	k.sessionMutex.Lock()
	defaultFlags := k.settings.getEnv("GOFLAGS")
	needsXLA := xlaPattern.MatchString(code) || strings.HasPrefix(k.settings.getEnv("GOMLX_BACKEND"), "xla")
	k.sessionMutex.Unlock()
	if !needsXLA || k.options.XLAGoFlags == "" || k.options.XLAGoFlags == defaultFlags {
		return func() {}, nil
	}
	setFlags := func(flags string) error {
		_, err := e.client.Execute(fmt.Sprintf("%%env GOFLAGS %q", flags), false, nil)
		return err
	}
	// Restoring fails only if GoNB has exited, and a new one starts with the default flags.
	return func() { _ = setFlags(defaultFlags) }, setFlags(k.options.XLAGoFlags)
}
