package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
)

// minGoVersion is the oldest Go that builds cells. It is the version in go.mod.
const minGoVersion = "go1.27"

const (
	// gonbPackage is a tool of go.mod, so that it shares its compiled dependencies with cells.
	gonbPackage     = "github.com/janpfeifer/gonb"
	runtimePackage  = "kernel/cellruntime"
	installGoRemedy = "install Go 1.27 from https://go.dev/dl"
)

// toolchain is a part of the output of go env.
type toolchain struct {
	GOVERSION, GOROOT, GOCACHE, GOMODCACHE string
	// CC is the C compiler's absolute path, or empty if cgo cannot be used.
	CC         string
	CgoEnabled string `json:"CGO_ENABLED"`
}

// findToolchain describes the go command on PATH, which must be minGoVersion or later.
func findToolchain(ctx context.Context) (tools toolchain, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return tools, errors.New("notebook cells are compiled, and there is no go on PATH: " + installGoRemedy)
	}
	output, err := runCommand(ctx, "/", []string{"GOEXPERIMENT=", "GOFLAGS="}, "go", "env", "-json")
	if err != nil {
		return tools, fmt.Errorf("cannot run go (%w): %s", err, installGoRemedy)
	}
	if err := json.Unmarshal([]byte(output), &tools); err != nil {
		return tools, err
	}
	if release, _, _ := strings.Cut(tools.GOVERSION, " "); version.Compare(release, minGoVersion) < 0 {
		return tools, fmt.Errorf("the Go in %s is %s, which is too old: %s", tools.GOROOT, release, installGoRemedy)
	}
	if tools.CC, err = exec.LookPath(tools.CC); err != nil || tools.CgoEnabled != "1" {
		tools.CC, tools.CgoEnabled = "", "0"
	}
	return tools, nil
}

// buildGoNB builds gonb with the flags of cells. Go skips the work if it is up to date.
func buildGoNB(ctx context.Context, dirs layout, s spec) error {
	env := append(s.environ(), "GOWORK=off")
	_, err := runCommand(ctx, s.getEnv(sourceVariable), env, s.goCommand(), "build", "-o", dirs.gonb(), gonbPackage)
	if err != nil {
		return fmt.Errorf("cannot build GoNB (%w): check the network and GOPROXY", err)
	}
	return nil
}

// buildDeepUQ builds the whole command from a checkout, with its weights and with XLA.
func buildDeepUQ(ctx context.Context, dirs layout, s spec) error {
	if _, err := os.Readlink(dirs.deepuq()); err == nil {
		if err := os.Remove(dirs.deepuq()); err != nil {
			return err
		}
	}
	env := append(s.environ(), "GOWORK=off", "GOFLAGS=-buildvcs=false '-ldflags=-s -w'")
	_, err := runCommand(ctx, s.getEnv(sourceVariable), env, s.goCommand(), "build", "-o", dirs.deepuq(), "./cmd/deepuq")
	return err
}

// buildCell builds a program that imports all that a cell can use, as GoNB would.
// It fills the build cache, and proves that cells compile.
func buildCell(ctx context.Context, s spec) error {
	source := s.getEnv(sourceVariable)
	imports, err := cellimports.List(os.DirFS(source))
	if err != nil {
		return fmt.Errorf("the kernel's library in %s is unreadable (%w)", source, err)
	}
	directory, err := os.MkdirTemp("", "deepuq-cell-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(directory) }()

	code := "package main\n"
	for _, path := range append(imports, cellimports.Module+"/"+runtimePackage) {
		code += fmt.Sprintf("import _ %q\n", path)
	}
	if err := os.WriteFile(filepath.Join(directory, "main.go"), []byte(code+"func main() {}\n"), 0o644); err != nil {
		return err
	}
	for _, arguments := range [][]string{{"mod", "init", "cell"}, {"work", "init", ".", source}, {"build"}} {
		if _, err := runCommand(ctx, directory, s.environ(), s.goCommand(), arguments...); err != nil {
			return fmt.Errorf("cells do not compile against %s (%w)", source, err)
		}
	}
	return nil
}
