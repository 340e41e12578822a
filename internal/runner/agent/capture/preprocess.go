package capture

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// preprocess saves the source at an index of the arguments, for each side that it is compiled for.
// It also returns the targets of its device code.
func (s *saver) preprocess(ctx context.Context, arguments []argument, index int) (Source, []string) {
	file := arguments[index]
	source := Source{Original: absolute(s.failed.Dir, file.words[0]), Language: file.language}
	var options, targetOptions []string
	for _, a := range arguments {
		switch {
		case a.kind == target:
			targetOptions = append(targetOptions, a.words...)
		case a.kind == preprocessor, a.kind == ordinary && !hasPrefix(a.words[0], "-save-temps", "--save-temps", "-Werror", "-emit-llvm"):
			options = append(options, a.words...)
		}
	}
	options = append(options, "-w", "-x", file.language, file.words[0])

	var targets []string
	if file.language == "hip" {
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
		if words := splitWords(line); slices.Contains(words, "-fcuda-is-device") {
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
		case job[i-1] == "-target-feature" && among(" +sramecc -sramecc +xnack -xnack ", word):
			features = append(features, ":"+word[1:]+word[:1])
		}
	}
	slices.Sort(features)
	return processor + strings.Join(features, "")
}

// run preprocesses into a file of the saved folder. It returns the file's name, or "" if it is empty.
func (s *saver) run(ctx context.Context, name string, options ...[]string) string {
	file, err := os.Create(filepath.Join(s.dir, name))
	if err != nil {
		s.problem = err.Error()
		return ""
	}
	defer file.Close()
	command := s.command(ctx, append(options, []string{"-E"})...)
	command.Stdout = file
	// What a failing preprocessor wrote is kept: the crash may be its own.
	err = command.Run()
	if info, statErr := file.Stat(); statErr != nil || info.Size() == 0 {
		s.problem = "the preprocessor wrote nothing"
		if err != nil {
			s.problem += ": " + err.Error()
		}
		return ""
	}
	return name
}

func (s *saver) command(ctx context.Context, options ...[]string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.compiler.Path, slices.Concat(options...)...)
	if len(s.compiler.Args) > 0 {
		command.Args[0] = s.compiler.Args[0]
	}
	command.Env, command.Dir, command.WaitDelay = s.compiler.Env, s.failed.Dir, time.Second
	return command
}
