package crash

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// OutFolder is where a script leaves the files that Row.Run returns.
const OutFolder = "out"

// Row runs scripts in the environment that has the compiler. Several may run at once.
type Row interface {
	// Run runs bash code in a private copy of the folder source, and stops it when ctx ends. It returns
	// the files that the code left in OutFolder, by their base names. Code that fails is an error, and
	// code that passes may be answered from a cache.
	Run(ctx context.Context, script, source string) (map[string]string, error)
}

// ReadOut reads the files of the OutFolder in dir, which a script that wrote none may lack.
func ReadOut(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(filepath.Join(dir, OutFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	out := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, OutFolder, entry.Name()))
		if err != nil {
			return nil, err
		}
		out[entry.Name()] = string(content)
	}
	return out, nil
}

// files maps the names that a script sees to files in the crash's folder.
type files map[string]string

// trial is how a command ended in the row.
type trial struct {
	status int
	output string
}

// statusTimedOut is the status of a command that timeout(1) ended.
const statusTimedOut = 124

// write saves a text in the crash's folder, and returns its path.
func (c *Crash) write(text string) (string, error) {
	file, err := os.CreateTemp(c.dir, "text")
	if err != nil {
		return "", err
	}
	if err := file.Close(); err != nil {
		return "", err
	}
	if err := os.Chmod(file.Name(), 0o644); err != nil {
		return "", err
	}
	return file.Name(), os.WriteFile(file.Name(), []byte(text), 0o644)
}

// assemble makes a new folder with the given files, and returns its path.
func (c *Crash) assemble(inputs files) (string, error) {
	source, err := os.MkdirTemp(c.dir, "source")
	if err != nil {
		return "", err
	}
	for name, file := range inputs {
		link := filepath.Join(source, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return "", err
		}
		if err := os.Link(file, link); err != nil {
			return "", err
		}
	}
	return source, nil
}

// preamble starts every script. It turns off exit-on-error, since the commands are expected to fail.
const preamble = "set +e\nulimit -c 0\nmkdir -p " + OutFolder + "\n"

// run runs a script beside the given files.
func (c *Crash) run(ctx context.Context, row Row, script string, inputs files) (map[string]string, error) {
	source, err := c.assemble(inputs)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(source)
	if strings.Contains(c.failed.Output, "Stack dump without symbol names") {
		// The row may have got llvm-symbolizer since the build, and its names would change the signature.
		script = "export LLVM_DISABLE_SYMBOLIZATION=1\n" + script
	}
	return row.Run(ctx, preamble+script+"\nexit 0\n", source)
}

// failIfKilled fails the script if a compiler was killed, as for lack of memory. Such a result must not be
// taken for the compiler's answer, or be cached.
const failIfKilled = "if grep -qx 137 " + OutFolder + "/*.status || grep -q 'execute command: Killed' " + OutFolder + `/*.log; then
	echo 'error: the compiler was killed, as for lack of memory'
	exit 137
fi`

// try runs each command, which is shell code, beside the given files.
func (c *Crash) try(ctx context.Context, row Row, inputs files, commands ...string) ([]trial, error) {
	var script strings.Builder
	for i, command := range commands {
		fmt.Fprintf(&script, "(\n%s\n) </dev/null >/dev/null 2>%s/%d.log\necho $? >%[2]s/%[3]d.status\n", command, OutFolder, i)
	}
	script.WriteString(failIfKilled)
	out, err := c.run(ctx, row, script.String(), inputs)
	if err != nil {
		return nil, err
	}
	trials := make([]trial, len(commands))
	for i := range trials {
		trials[i].output = out[fmt.Sprintf("%d.log", i)]
		if trials[i].status, err = strconv.Atoi(strings.TrimSpace(out[fmt.Sprintf("%d.status", i)])); err != nil {
			return nil, fmt.Errorf("the row gave no exit status: %w", err)
		}
	}
	return trials, nil
}
