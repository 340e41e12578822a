package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// preprocess saves the source at an index of the arguments, for each side that it is compiled for.
// It also returns the targets of its device code.
func (s *saver) preprocess(ctx context.Context, arguments []cmdline.Argument, index int) (Source, []string) {
	file := arguments[index]
	source := Source{Original: cmdline.FullPath(s.failed.Dir, file.Value), Language: sourceLanguage(file)}
	var options, targetOptions []string
	for _, a := range arguments {
		switch a.Kind {
		case cmdline.TargetOption:
			targetOptions = append(targetOptions, a.Words...)
		case cmdline.PreprocessorOption, cmdline.OtherOption:
			if !hasPrefix(a.Name, "-save-temps", "--save-temps", "-Werror", "-emit-llvm") {
				options = append(options, a.Words...)
			}
		default:
		}
	}
	options = append(options, "-w", "-x", source.Language, file.Value)

	var targets []string
	if source.Language == "hip" {
		targets = s.targets(ctx, options, targetOptions)
	}
	if len(targets) == 0 {
		source.Host = s.run(ctx, fmt.Sprintf("%d-host", index), options, targetOptions)
		return source, nil
	}
	if !slices.Contains(options, "--cuda-device-only") && !slices.Contains(options, "--offload-device-only") {
		source.Host = s.run(ctx, fmt.Sprintf("%d-host", index), options, targetOptions, []string{"--cuda-host-only"})
	}
	source.Device = map[string]string{}
	for i, id := range targets {
		if name := s.run(ctx, fmt.Sprintf("%d-device-%d", index, i), options, []string{"--offload-arch=" + id, "--cuda-device-only"}); name != "" {
			source.Device[id] = name
		}
	}
	return source, targets
}

// targets asks the driver which targets it compiles for. Only the driver knows its default, and what
// a script in front of it adds.
func (s *saver) targets(ctx context.Context, options, targetOptions []string) []string {
	jobs, _ := s.command(ctx, options, targetOptions, []string{"-c", "-###"}).CombinedOutput() // A failure lists no jobs.
	var targets []string
	for line := range strings.Lines(string(jobs)) {
		if words := cmdline.Split(line); slices.Contains(words, "-fcuda-is-device") {
			if id := targetID(words); id != "" && !slices.Contains(targets, id) {
				targets = append(targets, id)
			}
		}
	}
	return targets
}

// targetID reads an id such as gfx90a:xnack+ from the words of one of the driver's jobs.
func targetID(job []string) string {
	var processor string
	var features []string
	for i := 1; i < len(job); i++ {
		switch word := job[i]; {
		case job[i-1] == "-target-cpu":
			processor = word
		case job[i-1] == "-target-feature" && slices.Contains([]string{"+sramecc", "-sramecc", "+xnack", "-xnack"}, word):
			features = append(features, ":"+word[1:]+word[:1])
		}
	}
	slices.Sort(features)
	return processor + strings.Join(features, "")
}

// run preprocesses into a file of the saved folder. It returns the file's name, or "" if that fails.
func (s *saver) run(ctx context.Context, name string, options ...[]string) string {
	words := slices.Concat(options...)
	file := filepath.Join(s.dir, name)
	err := saveOutput(file, s.command(ctx, words, []string{"-dD", "-E"}), expandPragmas)
	if err != nil {
		// The crash may be the preprocessor's own. clang can also do no more than paste the headers in.
		pasteOnly := []string{"-frewrite-includes", "-Xclang", "-disable-pragma-debug-crash", "-E"}
		err = saveOutput(file, s.command(ctx, words, pasteOnly), func(w io.Writer, r io.Reader) error {
			_, err := io.Copy(w, io.MultiReader(strings.NewReader(definitions(words)), r))
			return err
		})
	}
	if err != nil {
		s.problem = "its source could not be preprocessed: " + err.Error()
		return ""
	}
	return name
}

// definitions writes the -D and -U options of a command as directives.
func definitions(words []string) string {
	var text strings.Builder
	for _, a := range cmdline.Group(append([]string{"clang"}, words...)) {
		switch a.Name {
		case "-D":
			name, value, hasValue := strings.Cut(a.Value, "=")
			if !hasValue {
				value = "1"
			}
			fmt.Fprintf(&text, "#define %s %s\n", name, value)
		case "-U":
			fmt.Fprintf(&text, "#undef %s\n", a.Value)
		}
	}
	return text.String()
}

// saveOutput runs a command, and writes its standard output to a file through a filter.
func saveOutput(name string, command *exec.Cmd, filter func(io.Writer, io.Reader) error) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	err = filter(file, text)
	_ = text.Close() // After a failed write, this is what ends the command.
	return errors.Join(err, command.Wait())
}

func (s *saver) command(ctx context.Context, options ...[]string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.compiler.Path, slices.Concat(options...)...)
	if len(s.compiler.Args) > 0 {
		command.Args[0] = s.compiler.Args[0]
	}
	command.Env, command.Dir, command.WaitDelay = s.compiler.Env, s.failed.Dir, time.Second
	return command
}
