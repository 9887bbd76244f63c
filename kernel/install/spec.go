package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/internal/xlaplugin"
)

// Variables of the kernel's environment.
const (
	// sourceVariable names the module that cells are built against, and read the shipped weights from.
	sourceVariable = "DEEPUQ_SOURCE"
	// xlaFlagsVariable holds the GOFLAGS that link XLA. It is absent without a C compiler.
	xlaFlagsVariable = "DEEPUQ_XLA_GOFLAGS"
	backendVariable  = "GOMLX_BACKEND"
)

const specFilename = "kernel.json"

// spec is Jupyter's kernel.json.
type spec struct {
	Argv          []string `json:"argv"`
	DisplayName   string   `json:"display_name"`
	Language      string   `json:"language"`
	InterruptMode string   `json:"interrupt_mode"`
	// Env holds templates: Jupyter replaces ${NAME} by its own value of NAME, and $$ by $.
	Env map[string]string `json:"env"`
}

// specOptions are the results of the installation that a spec depends on.
type specOptions struct {
	executable, source, backend string
	// linksXLA is true if every cell links XLA, and not only those that ask for it.
	linksXLA bool
}

// newSpec describes a kernel that needs nothing from Jupyter's environment, which is minimal under a desktop launcher.
func newSpec(dirs layout, tools toolchain, options specOptions) spec {
	env := map[string]string{
		sourceVariable:          options.source,
		"PATH":                  dirs.bin() + ":" + filepath.Join(tools.GOROOT, "bin"),
		"GOTOOLCHAIN":           "local",
		"GOEXPERIMENT":          "simd",
		"GOFLAGS":               formatGoFlags(options.linksXLA && tools.CC != ""),
		"GOROOT":                tools.GOROOT,
		"GOCACHE":               tools.GOCACHE,
		"GOMODCACHE":            tools.GOMODCACHE,
		"GOWORK":                "auto",
		"CGO_ENABLED":           tools.CgoEnabled,
		"GOMLX_NO_AUTO_INSTALL": "1",
	}
	if path, isSet := os.LookupEnv(xlaplugin.PathVariable); isSet {
		env[xlaplugin.PathVariable] = path
	}
	if options.backend != "" {
		env[backendVariable] = options.backend
	}
	for name, value := range env {
		env[name] = escapeTemplate(value)
	}
	env["PATH"] += ":${PATH}"
	if tools.CC != "" {
		env["PATH"] += ":" + escapeTemplate(filepath.Dir(tools.CC))
		env[xlaFlagsVariable] = formatGoFlags(true)
	}
	return spec{
		Argv:          []string{options.executable, "kernel", "serve", "--data-directory", dirs.home, "{connection_file}"},
		DisplayName:   "Go (deepuq)",
		Language:      "go",
		InterruptMode: "message",
		Env:           env,
	}
}

// formatGoFlags returns the flags that link a cell fastest, since linking is most of a cell's time.
func formatGoFlags(linksXLA bool) string {
	tags, linkerFlags := "externalweights", "-s -w"
	switch {
	case !linksXLA:
		tags += ",noxla"
	case runtime.GOOS == "linux" && runtime.GOARCH == "amd64":
		linkerFlags += " -linkmode=internal" // Go's own linker supports go-xla's C code here, and is faster.
	}
	return fmt.Sprintf("-buildvcs=false -tags=%s '-ldflags=%s'", tags, linkerFlags)
}

// isXLAPreferred reports whether cells will use XLA by default, given a value of GOMLX_BACKEND.
func isXLAPreferred(backend string) bool {
	if backend != "" {
		return strings.HasPrefix(backend, "xla")
	}
	_, err := xlaplugin.Find("cuda")
	return err == nil && xlaplugin.HasNVIDIAGPU()
}

func escapeTemplate(value string) string { return strings.ReplaceAll(value, "$", "$$") }

// getEnv returns a variable's value, as Jupyter would set it for the kernel.
func (s spec) getEnv(name string) string {
	return strings.NewReplacer("$$", "$", "${PATH}", os.Getenv("PATH")).Replace(s.Env[name])
}

// environ returns the kernel's variables as NAME=value.
func (s spec) environ() (env []string) {
	for name := range s.Env {
		env = append(env, name+"="+s.getEnv(name))
	}
	return env
}

func (s spec) goCommand() string { return filepath.Join(s.getEnv("GOROOT"), "bin", "go") }

func (s spec) write(directory string) error {
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err = os.MkdirAll(directory, 0o755); err == nil {
		err = atomicfile.WriteBytes(filepath.Join(directory, specFilename), append(text, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot register the kernel (%w): set JUPYTER_DATA_DIR to a writable directory", err)
	}
	return nil
}

func readSpec(directory string) (s spec, err error) {
	text, err := os.ReadFile(filepath.Join(directory, specFilename))
	if err != nil {
		return s, err
	}
	if json.Unmarshal(text, &s) != nil || len(s.Argv) == 0 {
		return s, fmt.Errorf("%s in %s is corrupt", specFilename, directory)
	}
	return s, nil
}
