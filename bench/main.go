// Command bench times deepuq beside PyTorch and JAX, and prints the ratios. Run it from the
// project's root, on an idle Linux machine:
//
//	go run ./bench [steps] [study] [cell] [shapes]
//
// Without arguments it runs these four parts. steps-0d and steps-2d are the two halves of steps.
// docs/performance.md describes them.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var defaultPartNames = []string{"steps", "study", "cell", "shapes"}

// bench holds the state that the parts share.
type bench struct {
	tempDirectory string
	// executablePath is the deepuq command, built from this checkout.
	executablePath string
	// peerTimesByData caches the result of each peer's script.
	peerTimesByData map[string]peerTimes
}

func main() {
	log.SetFlags(0)
	if err := runParts(os.Args[1:]); err != nil {
		log.Fatal("bench: ", err)
	}
}

func runParts(partNames []string) error {
	tempDirectory, err := os.MkdirTemp("", "deepuq-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(tempDirectory) }()
	b := &bench{
		tempDirectory:   tempDirectory,
		executablePath:  filepath.Join(tempDirectory, "deepuq"),
		peerTimesByData: map[string]peerTimes{},
	}
	parts := map[string]func() error{
		"steps":    func() error { return b.timeSteps(imageWorkload, tableWorkload) },
		"steps-0d": func() error { return b.timeSteps(tableWorkload) },
		"steps-2d": func() error { return b.timeSteps(imageWorkload) },
		"study":    b.timeStudy,
		"cell":     b.timeCells,
		"shapes":   timeShapes,
	}
	for _, name := range partNames {
		if parts[name] == nil {
			return fmt.Errorf("unknown part %q: use any of %v", name, slices.Sorted(maps.Keys(parts)))
		}
	}
	if len(partNames) == 0 {
		partNames = defaultPartNames
	}
	if err := newCommand("go", "build", "-o", b.executablePath, "./cmd/deepuq").Run(); err != nil {
		return err
	}
	for _, name := range partNames {
		if err := parts[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// newCommand returns a command that inherits standard error.
func newCommand(name string, arguments ...string) *exec.Cmd {
	c := exec.Command(name, arguments...)
	c.Stderr = os.Stderr
	return c
}

func printResult(label, format string, values ...any) {
	fmt.Printf("%-48s%s\n", label, fmt.Sprintf(format, values...))
}
