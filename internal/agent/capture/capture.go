// Package capture saves what is needed to repeat a compiler's crash away from the project. It runs
// in the agent, right after the command has failed, while the build tree still exists.
package capture

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// CommandFile is the file in a saved folder that holds its Command, as JSON.
const CommandFile = "command.json"

// InputsFolder holds the files that a command read and that are not preprocessed, such as objects.
const InputsFolder = "inputs"

const (
	// maxCrashes bounds the folders of one job, however many different crashes it has.
	maxCrashes = 32
	// timeLimit bounds all the preprocessing for one command.
	timeLimit = 5 * time.Minute
)

// Command is a compiler or linker command that needs nothing of the project. Its paths are relative
// to the saved folder, or name files of the toolchain.
type Command struct {
	// Program is the full path of the compiler or linker.
	Program string
	// Env holds, as NAME=VALUE, the variables that told the compiler where ROCm is.
	Env []string `json:",omitempty"`
	// Arguments are in their original order. They lack the output, and all that only the preprocessor needs.
	Arguments []Argument
	// Targets are the target ids that its HIP sources were compiled for.
	Targets []string `json:",omitempty"`
	// Links says that the command goes on to link.
	Links bool `json:",omitempty"`
	// Problem says why the command could not be saved whole.
	Problem string `json:",omitempty"`
}

// Argument is an option with its values, an input file, or a source file.
type Argument struct {
	Words  []string `json:",omitempty"`
	Input  bool     `json:",omitempty"`
	Source *Source  `json:",omitempty"`
}

// Source is a source file, preprocessed once for each side that it is compiled for.
type Source struct {
	// Original is its full path in the build.
	Original string
	// Language is c, c++ or hip.
	Language string
	// Host names the file for the host, and Device that for each target id. A side that the command
	// does not compile, or that could not be preprocessed, has none.
	Host   string            `json:",omitempty"`
	Device map[string]string `json:",omitempty"`
}

// Save creates and fills dir if the failed command may have crashed. compiler is an unstarted command, from
// which Save takes the path, the name and the environment.
//
// Only the first command with a given crash is saved. Save remembers the crashes that it has seen in hidden,
// empty files beside dir.
func Save(failed job.Command, compiler *exec.Cmd, dir string) (saved bool) {
	if len(failed.Args) == 0 || !mayHaveCrashed(failed) {
		return false
	}
	dir, err := filepath.Abs(dir)
	if err != nil || !claim(filepath.Dir(dir), fingerprint(failed)) || os.MkdirAll(dir, 0o755) != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	s := saver{failed: failed, compiler: compiler, dir: dir, copies: map[string]string{}}
	content, err := json.Marshal(s.save(ctx))
	return err == nil && os.WriteFile(filepath.Join(dir, CommandFile), content, 0o644) == nil
}

// claim reports whether this process is the first to see a crash. Compilers run in parallel, so it decides by
// creating a file exclusively.
func claim(parent, fingerprint string) bool {
	const prefix = ".seen-"
	if os.MkdirAll(parent, 0o755) != nil {
		return false
	}
	entries, _ := os.ReadDir(parent) // A folder that cannot be read takes no file either.
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return !strings.HasPrefix(entry.Name(), prefix) })
	if len(entries) >= maxCrashes {
		return false
	}
	file, err := os.OpenFile(filepath.Join(parent, prefix+fingerprint), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	return err == nil && file.Close() == nil
}

// saver saves one command.
type saver struct {
	failed   job.Command
	compiler *exec.Cmd
	dir      string
	// copies maps a file of the build to its copy, and copied is their total size.
	copies  map[string]string
	copied  int64
	problem string
}

func (s *saver) save(ctx context.Context) Command {
	parsed := cmdline.Parse(s.failed.Args, s.failed.Dir)
	arguments := slices.DeleteFunc(parsed.Arguments, isDropped)
	command := Command{Program: s.failed.Args[0], Env: rocmVariables(s.compiler.Environ()), Links: parsed.Mode == cmdline.Link}
	for i, a := range arguments {
		switch {
		case sourceLanguage(a) != "":
			source, targets := s.preprocess(ctx, arguments, i)
			command.Arguments = append(command.Arguments, Argument{Source: &source})
			if len(targets) > 0 {
				command.Targets = targets
			}
		case a.Kind == cmdline.File:
			words := []string{s.copy(a.Value)}
			if a.Language != "" {
				words = []string{"-x", a.Language, words[0], "-x", "none"}
			}
			command.Arguments = append(command.Arguments, Argument{Words: words, Input: true})
		case a.Kind == cmdline.LibraryOption:
			command.Arguments = append(command.Arguments, Argument{Words: s.copyLibrary(a, arguments), Input: true})
		case a.Kind != cmdline.PreprocessorOption:
			command.Arguments = append(command.Arguments, Argument{Words: s.copyNamedFiles(a.Words)})
		}
	}
	command.Problem = s.problem
	return command
}

func rocmVariables(environment []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"ROCM_PATH", "HIP_PATH", "HIP_DEVICE_LIB_PATH"}, name)
	})
}
