package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	// jupyterLabVersion is the release series that EnsureJupyter installs, and minPythonVersion what that requires.
	jupyterLabVersion, minPythonVersion = "4.6", "3.10"
	// widgetsExtension is the directory of the package jupyterlab_widgets, within a Jupyter data directory.
	widgetsExtension = "labextensions/@jupyter-widgets/jupyterlab-manager"
)

// Jupyter is an installation of JupyterLab.
type Jupyter struct {
	// Bin is the directory of its programs.
	Bin string
	// Version is JupyterLab's version.
	Version string
	// HasWidgets is true if it has jupyterlab_widgets, which live controls need.
	HasWidgets bool
}

var errNoJupyter = errors.New("JupyterLab is not installed")

// findJupyter returns the JupyterLab that an earlier setup installed or the one on PATH, preferring one with widgets.
func findJupyter(ctx context.Context, dirs layout) (Jupyter, error) {
	var best Jupyter
	for _, name := range []string{filepath.Join(dirs.jupyter, "bin", "jupyter-lab"), "jupyter-lab"} {
		jupyter, err := inspectJupyter(ctx, dirs, name)
		if err == nil && jupyter.HasWidgets {
			return jupyter, nil
		}
		best = cmp.Or(best, jupyter)
	}
	if best == (Jupyter{}) || ctx.Err() != nil {
		return Jupyter{}, cmp.Or(ctx.Err(), errNoJupyter)
	}
	return best, nil
}

// inspectJupyter runs the program name, which may exist and fail, as a pyenv shim or an interrupted install does.
func inspectJupyter(ctx context.Context, dirs layout, name string) (Jupyter, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return Jupyter{}, err
	}
	version, err := runCommand(ctx, "", nil, program, "--version")
	if err != nil {
		return Jupyter{}, err
	}
	// pipx and Homebrew link to jupyter-lab alone; the other programs are beside the link's target.
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return Jupyter{}, err
	}
	bin := filepath.Dir(program)
	dataDirectories := []string{filepath.Join(bin, "..", "share", "jupyter"), filepath.Join(dirs.spec, "..", "..")}
	hasWidgets := slices.ContainsFunc(dataDirectories, func(directory string) bool {
		_, err := os.Stat(filepath.Join(directory, widgetsExtension))
		return err == nil
	})
	return Jupyter{Bin: bin, Version: version, HasWidgets: hasWidgets}, nil
}

// EnsureJupyter finds a JupyterLab with widgets. If there is none, it installs one for deepuq alone, with the first
// of micromamba, mamba, conda and Python that succeeds. Progress goes to log, which may be nil.
func EnsureJupyter(ctx context.Context, log io.Writer) (Jupyter, error) {
	dirs, err := userLayout()
	if err != nil {
		return Jupyter{}, err
	}
	// The first check takes no lock, since running kernels would wait for it.
	if existing, _ := findJupyter(ctx, dirs); existing.HasWidgets {
		return existing, nil
	}
	unlock, err := dirs.lock(ctx, nil)
	if err != nil {
		return Jupyter{}, err
	}
	defer unlock()
	existing, errFind := findJupyter(ctx, dirs)
	if existing.HasWidgets || ctx.Err() != nil {
		return existing, errFind
	}
	switch err := installJupyter(ctx, dirs.jupyter, log); {
	case err == nil || ctx.Err() != nil:
		return findJupyter(ctx, dirs)
	case errFind == nil:
		logf(log, "Explorers will be static images until you install jupyterlab_widgets beside %s.", existing.Bin)
		return existing, nil
	default:
		return Jupyter{}, fmt.Errorf("%w, and %w: put jupyter-lab, micromamba, conda, or Python %s or later with venv "+
			"on PATH", errNoJupyter, err, minPythonVersion)
	}
}

// installJupyter tries each installer in turn. If all fail, an earlier installation in directory is unchanged.
func installJupyter(ctx context.Context, directory string, log io.Writer) error {
	// Environments record their own path, so the earlier one moves, not the new one.
	backup := directory + ".previous"
	if err := os.RemoveAll(backup); err != nil {
		return err
	}
	_ = os.Rename(directory, backup) // There may be none.
	failure := errors.New("there is no conda or Python to install it with")
	for _, commands := range listJupyterInstallers(directory) {
		if _, err := exec.LookPath(commands[0][0]); err != nil || ctx.Err() != nil {
			continue
		}
		logf(log, "Installing JupyterLab into %s with %s.", directory, commands[0][0])
		if failure = runCommands(ctx, commands); failure == nil {
			return os.RemoveAll(backup)
		}
		logf(log, "That failed: %v", failure)
		if err := os.RemoveAll(directory); err != nil {
			return err
		}
	}
	_ = os.Rename(backup, directory)
	return failure
}

// listJupyterInstallers lists the ways to install JupyterLab into directory, each a series of command lines.
func listJupyterInstallers(directory string) (installers [][][]string) {
	extras := []string{"nbconvert", "jupyterlab_widgets"}
	for _, conda := range []string{"micromamba", "mamba", "conda"} {
		installers = append(installers, [][]string{append([]string{
			conda, "create", "--yes", "--prefix", directory, "--override-channels", "--channel", "conda-forge",
			"jupyterlab=" + jupyterLabVersion,
		}, extras...)})
	}
	pip := filepath.Join(directory, "bin", "pip")
	return append(installers, [][]string{
		{"python3", "-m", "venv", directory},
		append([]string{pip, "install", "jupyterlab==" + jupyterLabVersion + ".*"}, extras...),
	})
}

func runCommands(ctx context.Context, commands [][]string) error {
	for _, arguments := range commands {
		if _, err := runCommand(ctx, "", nil, arguments[0], arguments[1:]...); err != nil {
			return err
		}
	}
	return nil
}
