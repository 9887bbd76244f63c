// Package prompt replaces os.Stdin and the Scan functions of package fmt in a notebook cell, so that reading asks the
// front end for a line. The kernel substitutes it; it is not for other use.
package prompt

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/deepuq/deepuq/kernel/cellruntime"
)

// Stdin prompts whenever its buffered line is used up. It is at EOF if the front end cannot prompt.
var Stdin io.Reader = &lineReader{input: bufio.NewReader(os.Stdin)}

type lineReader struct {
	input  *bufio.Reader
	unread []byte
}

func (r *lineReader) Read(buffer []byte) (int, error) {
	if !cellruntime.IsInputAllowed() {
		return 0, io.EOF
	}
	if len(r.unread) == 0 {
		gonbui.RequestInput("", false)
		line, err := r.input.ReadBytes('\n')
		if err != nil {
			return 0, err
		}
		r.unread = line
	}
	count := copy(buffer, r.unread)
	r.unread = r.unread[count:]
	return count, nil
}

// Scan is [fmt.Scan] on [Stdin].
func Scan(targets ...any) (int, error) { return fmt.Fscan(Stdin, targets...) }

// Scanf is [fmt.Scanf] on [Stdin].
func Scanf(format string, targets ...any) (int, error) { return fmt.Fscanf(Stdin, format, targets...) }

// Scanln is [fmt.Scanln] on [Stdin].
func Scanln(targets ...any) (int, error) { return fmt.Fscanln(Stdin, targets...) }
