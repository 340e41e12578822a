package crash

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// invasiveness orders changes by how much of the program they may alter.
type invasiveness int

const (
	dropsBackendOption invasiveness = iota
	dropsFlag
	disablesTransform
	changesLevel
	disablesInlining
	changesCodeObject
	changesSelector
	disablesOptimization
)

// change is a workaround to try.
type change struct {
	add, drop []string
	rank      invasiveness
}

// workarounds tries each change, and returns those with which every side of the source builds.
func (r *Reproducer) workarounds(ctx context.Context, row Row) (built []results.Workaround, tried int, err error) {
	var passed []change
	for _, c := range r.changes() {
		var builds bool
		if builds, err = r.builds(ctx, row, c); err != nil {
			break
		}
		if tried++; builds {
			passed = append(passed, c)
		}
	}
	slices.SortStableFunc(passed, func(a, b change) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range passed {
		built = append(built, results.Workaround{Flags: append([]string{}, c.add...), Without: c.drop})
	}
	return built, tried, err
}

// builds reports whether the source compiles with a change, for the host and every target. It starts with the
// side that crashed, since most changes fail there.
func (r *Reproducer) builds(ctx context.Context, row Row, c change) (bool, error) {
	commands := []command{r.command}
	if source := r.command.source; source != nil {
		commands = append(commands, slices.DeleteFunc(r.crash.sides(source), func(side command) bool { return side.target == r.command.target })...)
	}
	for _, cmd := range commands {
		cmd = cmd.without(func(option []string) bool { return slices.Equal(option, c.drop) })
		if c.add != nil {
			cmd = cmd.with(c.add)
		}
		trials, err := r.crash.try(ctx, row, cmd.inputs, withoutSymbols+r.crash.line(cmd, "output"))
		if err != nil || trials[0].status != 0 {
			return false, err
		}
	}
	return true, nil
}

// withoutSymbols prefixes a command whose stack trace is not needed. Symbolizing a trace takes longer than a
// small compile.
const withoutSymbols = "LLVM_DISABLE_SYMBOLIZATION=1 "

// changes lists what to try, the likeliest to help first, as time may run out.
func (r *Reproducer) changes() []change {
	if name := path.Base(r.crash.saved.Program); name == "ld" || hasPrefix(name, "ld.", "lld") {
		return nil
	}
	level, found := r.command.last("-O")
	if !found && r.command.source != nil {
		level = "0"
	}
	var list []change
	add := func(rank invasiveness, flags ...string) { list = append(list, change{add: flags, rank: rank}) }

	list = append(list, r.drops(dropsBackendOption, isUsersBackendOption)...)
	for _, other := range otherLevels(level) {
		add(changesLevel, "-O"+other)
	}
	if level != "0" {
		add(disablesTransform, "-fno-unroll-loops")
		if r.crash.isClang() {
			add(disablesTransform, "-fno-vectorize", "-fno-slp-vectorize")
		} else {
			add(disablesTransform, "-fno-tree-vectorize")
		}
		add(disablesInlining, "-fno-inline")
		add(disablesOptimization, "-O0")
	}
	selector, hasSelector := r.command.last("-mllvm -global-isel")
	_, hasSelectorFlag := r.command.last("-fglobal-isel")
	onDevice := r.command.target != "" || r.command.source == nil && r.linksDeviceCode()
	switch {
	case hasSelectorFlag:
	case hasSelector && selector != "=0" && selector != "=false":
		add(changesSelector, "-mllvm", "-global-isel=0")
	case r.command.target != "":
		// The host's global selector is far from complete, so it is left out.
		add(changesSelector, "-Xarch_device", "-mllvm=-global-isel")
	case onDevice:
		add(changesSelector, "-Xoffload-linker", "-plugin-opt=-global-isel")
	}
	if r.command.target != "" {
		current, _ := r.command.last("-mcode-object-version=")
		for _, version := range []string{"5", "4"} {
			if version != current {
				add(changesCodeObject, "-mcode-object-version="+version)
			}
		}
	}
	return append(list, r.drops(dropsFlag, shapesCode)...)
}

var deviceLink = regexp.MustCompile(`amdgcn-link|elf64_amdgpu|linker-wrapper|Running pass .AMDGPU`)

// linksDeviceCode reports whether the command's link runs the GPU's backend.
func (r *Reproducer) linksDeviceCode() bool {
	return deviceLink.MatchString(r.crash.failed.Output)
}

// otherLevels lists the levels that optimize, the nearest first.
func otherLevels(level string) []string {
	switch level {
	case "0", "g":
		return []string{"1", "2", "3"}
	case "1", "":
		return []string{"2", "3", "s"}
	case "2":
		return []string{"3", "1", "s"}
	case "3":
		return []string{"2", "1", "s"}
	default:
		return []string{"2", "3", "1"}
	}
}

func (r *Reproducer) drops(rank invasiveness, droppable func(option []string) bool) []change {
	var list []change
	for _, option := range r.command.arguments {
		if droppable(option) && !slices.ContainsFunc(list, func(c change) bool { return slices.Equal(c.drop, option) }) {
			list = append(list, change{drop: option, rank: rank})
		}
	}
	return list
}

func isUsersBackendOption(option []string) bool {
	// Some releases of hipcc add these two, so they are not in the user's command.
	byHipcc := slices.Contains(option, "-amdgpu-early-inline-all=true") || slices.Contains(option, "-amdgpu-function-calls=false")
	text := strings.Join(option, " ")
	return !byHipcc && (strings.Contains(text, "-mllvm") || strings.Contains(text, "-plugin-opt=-"))
}

// shapesCode matches the flags that a build may do without. It leaves out those that change only
// messages and paths, and those without which the compile passes but the program no longer links.
func shapesCode(option []string) bool {
	flag := option[0]
	if len(option) == 2 && hasPrefix(flag, "-Xarch_", "-Xclang") {
		flag = option[1]
	}
	return hasPrefix(flag, "-f", "-g", "-munsafe-fp-atomics", "-mcumode", "-mwavefrontsize64") && !strings.Contains(flag, "-prefix-map=") &&
		!hasPrefix(flag, "-fPI", "-fpi", "-fgpu-rdc", "-fsyntax-only", "-fvisibility", "-fdiagnostics", "-fcolor", "-fno-color",
			"-fmessage-length", "-ferror-limit", "-ftemplate-", "-fconstexpr-", "-fno-crash-diagnostics")
}
