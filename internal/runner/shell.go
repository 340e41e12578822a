package runner

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/secrets"
)

// ShellOutput returns the writer for a shell's output to file, and a function to call at the end. It masks
// the secrets unless file is a terminal, since a pipe may be a CI log. On a terminal, masking would hold
// back the echo of what the user types.
func ShellOutput(file *os.File, values map[string]string) (w io.Writer, flush func()) {
	masker := secrets.NewMasker(values)
	if masker.Empty() || term.IsTerminal(int(file.Fd())) {
		return file, func() {}
	}
	masked := masker.Writer(file)
	return masked, func() { _ = masked.Close() } // A closed pipe must not change the command's status.
}
