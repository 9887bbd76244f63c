package install

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// Execute runs a notebook from top to bottom without a browser, and fails if a cell does.
// With save it writes the outputs into the notebook; otherwise the file is left as it is.
// Jupyter's messages, a failing cell's among them, go to log, which may be nil.
func (j Jupyter) Execute(ctx context.Context, notebook string, save bool, log io.Writer) error {
	path, err := filepath.Abs(notebook)
	if err != nil {
		return err
	}
	destination := "--stdout"
	if save {
		destination = "--inplace"
	}
	cmd := newCommand(
		ctx,
		"",
		nil,
		filepath.Join(j.Bin, "jupyter-nbconvert"),
		path,
		"--to=notebook",
		"--execute",
		destination,
		"--log-level=WARN",
		"--ExecutePreprocessor.kernel_name="+KernelName,
		"--ExecutePreprocessor.record_timing=False",
		"--Exporter.preprocessors=nbconvert.preprocessors.CoalesceStreamsPreprocessor",
	)
	var messages bytes.Buffer
	cmd.Stderr = &messages
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		// Python's own stack trace comes first, and says nothing about the notebook.
		text := messages.String()
		logf(log, "%s", text[max(0, strings.LastIndex(text, "An error occurred while executing")):])
		return fmt.Errorf("%s did not run to its end (%w)", notebook, err)
	}
	return nil
}
