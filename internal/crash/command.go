package crash

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/capture"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

// command is a variant of the crashed command. It compiles one source for the host or for one target (a
// "side"), or is the whole command.
type command struct {
	// arguments are options with their values, and inputs. They lack the output.
	arguments [][]string
	inputs    files
	// source is the one that it compiles; nil for the whole command.
	source *capture.Source
	// target is the id whose device code it compiles; empty for the host, and for the whole command.
	target string
}

func hasPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func kindOf(option []string) cmdline.Kind {
	return cmdline.Group(append([]string{"clang"}, option...))[0].Kind
}

func namesTarget(option []string) bool { return kindOf(option) == cmdline.TargetOption }

func namesStage(option []string) bool { return kindOf(option) == cmdline.ModeOption }

// onlyForLinking matches what a compile would warn of as unused.
func onlyForLinking(option []string) bool { return kindOf(option) == cmdline.LinkerOption }

func (c command) without(drop func(option []string) bool) command {
	c.arguments = slices.DeleteFunc(slices.Clone(c.arguments), drop)
	return c
}

func (c command) with(options ...[]string) command {
	c.arguments = slices.Concat(c.arguments, options)
	return c
}

// last returns the rest of the last option that starts with a prefix.
func (c command) last(prefix string) (value string, found bool) {
	for _, option := range slices.Backward(c.arguments) {
		if value, found := strings.CutPrefix(strings.Join(option, " "), prefix); found {
			return value, true
		}
	}
	return "", false
}

// isClang reports whether the program takes clang's options.
func (c *Crash) isClang() bool {
	return len(c.saved.Targets) > 0 || strings.Contains(path.Base(c.saved.Program), "clang") || strings.Contains(c.failed.Output, "clang version")
}

func (c *Crash) sources() []*capture.Source {
	var sources []*capture.Source
	for _, a := range c.saved.Arguments {
		if a.Source != nil {
			sources = append(sources, a.Source)
		}
	}
	return sources
}

var (
	linkCrashed = regexp.MustCompile(`link(?:er)? command failed|linker-wrapper|lto1|lto-wrapper|collect2`)
	hostCrashed = regexp.MustCompile(`-cc1 -triple x86_64|__device_stub__`)
)

// candidates returns the commands that may repeat the crash, the likeliest first.
func (c *Crash) candidates() ([]command, error) {
	var list []command
	for _, source := range c.sources() {
		list = append(list, c.sides(source)...)
	}
	named := func(side command) bool {
		if side.target == "" {
			return hostCrashed.MatchString(c.failed.Output)
		}
		return strings.Contains(c.failed.Output, "-target-cpu "+processor(side.target)+" ")
	}
	list = slices.Concat(slices.DeleteFunc(slices.Clone(list), func(side command) bool { return !named(side) }), slices.DeleteFunc(list, named))
	if len(list) == 1 && !c.saved.Links {
		return list, nil
	}
	whole, err := c.whole()
	if err != nil || whole.inputs == nil {
		return list, err
	}
	if c.saved.Links && linkCrashed.MatchString(c.failed.Output) {
		return slices.Insert(list, 0, whole), nil
	}
	return append(list, whole), nil
}

func processor(target string) string {
	name, _, _ := strings.Cut(target, ":")
	return name
}

// sides returns a command for each target of a source, and one for the host, in the driver's order.
func (c *Crash) sides(source *capture.Source) []command {
	var options command
	for _, a := range c.saved.Arguments {
		if a.Source == nil && !a.Input && !onlyForLinking(a.Words) {
			options.arguments = append(options.arguments, a.Words)
		}
	}
	if c.saved.Links {
		options = options.with([]string{"-c"})
	}
	options.source = source
	name := "source" + ending(source.Language)
	side := func(options command, file string) command {
		options = options.with(sourceArguments(source, name))
		options.inputs = c.copiedInputs(options)
		options.inputs[name] = filepath.Join(c.dir, filepath.Base(file))
		return options
	}
	if source.Device != nil {
		options = options.without(namesTarget)
	}

	var list []command
	for _, target := range c.saved.Targets {
		if file := source.Device[target]; file != "" {
			device := options.with([]string{"--offload-arch=" + target}, []string{"--cuda-device-only"}, []string{"-nogpuinc"})
			device.target = target
			list = append(list, side(device, file))
		}
	}
	if source.Device != nil {
		options = options.with(c.targetOptions()...).with([]string{"--cuda-host-only"}, []string{"-nogpuinc"})
	}
	if source.Host != "" {
		list = append(list, side(options, source.Host))
	}
	return list
}

func (c *Crash) targetOptions() [][]string {
	var options [][]string
	for _, target := range c.saved.Targets {
		options = append(options, []string{"--offload-arch=" + target})
	}
	return options
}

// whole returns the command with all its inputs. It has none if a source could not be saved.
func (c *Crash) whole() (command, error) {
	var whole command
	sources := files{}
	for _, a := range c.saved.Arguments {
		if a.Source == nil {
			whole = whole.with(a.Words)
			continue
		}
		name := "source" + ending(a.Source.Language)
		if len(sources) > 0 {
			name = fmt.Sprintf("source%d%s", len(sources)+1, ending(a.Source.Language))
		}
		text, err := c.allSides(a.Source)
		if err != nil || text == "" {
			return command{}, err
		}
		if sources[name], err = c.write(text); err != nil {
			return command{}, err
		}
		whole = whole.with(sourceArguments(a.Source, name), []string{"-x", "none"})
	}
	if len(c.saved.Targets) > 0 {
		whole = whole.without(namesTarget).with(c.targetOptions()...).with([]string{"-nogpuinc"})
	}
	whole.inputs = c.copiedInputs(whole)
	for name, file := range sources {
		whole.inputs[name] = file
	}
	return whole, nil
}

// allSides joins the preprocessed host and device sources into one file, with an #if around each.
func (c *Crash) allSides(source *capture.Source) (string, error) {
	read := func(name string) (string, error) {
		if name == "" {
			return "", nil
		}
		content, err := os.ReadFile(filepath.Join(c.dir, filepath.Base(name)))
		return string(content), err
	}
	host, err := read(source.Host)
	if err != nil || len(source.Device) == 0 {
		return host, err
	}
	parts := []string{"#if !defined(__HIP_DEVICE_COMPILE__)", host}
	for _, target := range c.saved.Targets {
		device, err := read(source.Device[target])
		if err != nil {
			return "", err
		}
		parts = append(parts, "#elif defined(__"+strings.ReplaceAll(processor(target), "-", "_")+"__)", device)
	}
	return strings.Join(append(parts, "#endif\n"), "\n"), nil
}

// copiedInputs returns the saved files that a command names.
func (c *Crash) copiedInputs(cmd command) files {
	inputs := files{}
	entries, _ := os.ReadDir(filepath.Join(c.dir, capture.InputsFolder)) // Most commands have no such folder.
	text := strings.Join(slices.Concat(cmd.arguments...), " ")
	for _, entry := range entries {
		if name := path.Join(capture.InputsFolder, entry.Name()); entry.Type()&fs.ModeType == 0 && strings.Contains(text, name) {
			inputs[name] = filepath.Join(c.dir, capture.InputsFolder, entry.Name())
		}
	}
	return inputs
}

func ending(language string) string {
	return map[string]string{"hip": ".hipi", "c": ".i", "c++": ".ii"}[language]
}

// sourceArguments returns the arguments that name a saved source. The source is preprocessed again, because it
// may still hold macros and clang's driver would take a preprocessed HIP file for a bundle. -nogpuinc keeps
// HIP's headers from being included twice.
func sourceArguments(source *capture.Source, name string) []string {
	return []string{"-x", source.Language, name}
}
