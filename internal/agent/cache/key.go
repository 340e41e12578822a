package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strconv"
	"strings"
)

// format changes whenever a key or an entry comes to mean something else.
const format = "1"

// Markers stand for the paths that differ between cells which may share a result. No path holds a zero byte.
const (
	sourceMarker    = "\x00source\x00"
	scratchMarker   = "\x00scratch\x00"
	rowMarker       = "\x00row\x00"
	outputMarker    = "\x00output\x00"
	temporaryMarker = "\x00temporary"
)

// newCompile works out the key of a process. It returns nil if no other cell could use the result.
func (c *command) newCompile(p process, output string) *compile {
	k := &compile{command: c, process: p, output: output, files: newFileStates(c.Source), preprocessed: map[string]*preprocessed{}}
	if c.movable() && (recordsFolders(p.args, c.Source) || !isPlain(c.Source)) {
		return nil
	}
	if !c.links && isPlain(c.output) && !strings.HasPrefix(c.output, "./") && !recordsCommand(p.args) && !anyHasPrefix(c.args, "-Wp,-M") {
		k.stem = withoutExtension(c.output)
	}
	k.markPaths()
	parts := []string{format, c.Toolchain, k.mark(c.cwd), k.mark(p.path), k.files.state(opened, p.path).text}
	for _, part := range slices.Concat(k.keyArguments(), keyVariables(p.env)) {
		part = k.mark(part)
		parts = append(parts, part)
		k.namesFolder = k.namesFolder || c.movable() && holdsFolderMarker(part) && !strings.Contains(part, "-compilation-dir=")
	}
	k.namesFolder = k.namesFolder || c.movable() && slices.ContainsFunc(k.defines, holdsFolderMarker)
	// The trace covers these files too. In the key, they keep each edit's entries and locks apart.
	for _, path := range slices.Concat(c.sources, c.temporaryFiles(p.args)) {
		if path != output && (slices.Contains(p.args, path) || within(path, c.temporary)) {
			parts = append(parts, k.files.state(opened, path).text)
		}
	}
	// The trace does not show how gcc finds its assembler, nor what a compiler asks the processor.
	parts = append(parts, k.mark(lookPath(p.env, "as")))
	if c.identifies || c.asks {
		for _, name := range []string{"PATH", "LIBRARY_PATH", "ROCM_PATH", "HIP_PATH", "HIP_DEVICE_LIB_PATH"} {
			parts = append(parts, k.mark(getenv(p.env, name)))
		}
	}
	if slices.ContainsFunc(p.args, func(arg string) bool { return strings.HasSuffix(arg, "=native") }) {
		parts = append(parts, processor())
	}
	k.key = sumOf(parts...)
	return k
}

// movable is true on an installed toolchain, where each cell has its source in another folder.
func (c *command) movable() bool { return c.Source != containerSource }

func holdsFolderMarker(text string) bool {
	return strings.Contains(text, sourceMarker) || strings.Contains(text, scratchMarker)
}

// markPaths sets up the replacing of paths by markers, and back.
func (k *compile) markPaths() {
	var pairs [][2]string
	for i, path := range k.temporaryFiles(k.process.args) {
		pairs = append(pairs, [2]string{path, temporaryMarker + strconv.Itoa(i) + "\x00"})
	}
	if k.movable() {
		pairs = append(pairs, [2]string{k.Source, sourceMarker}, [2]string{k.Scratch, scratchMarker}, [2]string{k.Row, rowMarker})
	}
	pairs = slices.DeleteFunc(pairs, func(pair [2]string) bool { return pair[0] == "" })
	slices.SortStableFunc(pairs, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	there, back := []string{}, []string{outputMarker, k.stem}
	for _, pair := range pairs {
		there, back = append(there, pair[0], pair[1]), append(back, pair[1], pair[0])
	}
	k.mark, k.unmark = strings.NewReplacer(there...).Replace, strings.NewReplacer(back...).Replace
}

// markOutput marks a name that is derived from the output's, so that build/$GFX/a.o is shared.
func (k *compile) markOutput(name string) string {
	if rest, ok := strings.CutPrefix(name, k.stem); ok && k.stem != "" && !within(name, k.temporary) {
		return outputMarker + rest
	}
	return name
}

// keyArguments sets the macro definitions aside, since the preprocessor decides whether they matter.
func (k *compile) keyArguments() []string {
	args := k.process.args
	var key []string
	keepsDefines := recordsCommand(args) || anyHasPrefix(args, "-g3", "-ggdb3", "-fdebug-macro", "-debug-info-macro")
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case i > 0 && hasPrefix(arg, "-D", "-U") && !keepsDefines:
			if len(arg) == 2 && i+1 < len(args) {
				i++
				arg += args[i]
			}
			k.defines = append(k.defines, k.mark(arg))
			continue
		case strings.HasPrefix(arg, "-X") && i+1 < len(args):
			i++
			key, k.undefined = append(key, arg, args[i]), append(k.undefined, arg, args[i])
			continue
		case i > 0 && slices.Contains([]string{"-o", "-MF", "-MT", "-MQ", "-dependency-file"}, args[i-1]):
			key = append(key, k.markOutput(arg))
		case k.movable() && strings.HasPrefix(arg, unitOption) && arg != unitOption+placeholderUnit && slices.Contains(args, "-fcuda-is-device") &&
			!slices.Contains(args, "-fgpu-rdc"):
			// The id is a hash of the command and so of the cell's folder. Any that is as unique will do,
			// unless it has to match the host's, as in relocatable device code.
			key = append(key, unitOption+sumOf(k.mark(strings.Join(k.args, "\x00"))))
		default:
			key = append(key, arg)
		}
		k.undefined = append(k.undefined, arg)
	}
	return key
}

// keyVariables picks what gcc, clang and the loader read. The rest holds the cell's target, among others.
func keyVariables(env []string) []string {
	var names []string
	for _, variable := range env {
		if hasPrefix(variable, "CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "COMPILER_PATH=", "GCC_", "CLANG_", "LLVM_", "LLD_", "AMD_", "AMDGPU_OPT",
			"OFFLOAD_BUNDLER_", "COMPRESSED_BUNDLE_", "LD_", "LANG", "LC_", "SOURCE_DATE_EPOCH=", "TZ=", "TERM=", "TERM_URLS=", "COLUMNS=", "NO_COLOR=") {
			name, _, _ := strings.Cut(variable, "=")
			names = append(names, name+"="+getenv(env, name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// recordsCommand is true for options that put the command line, or the output's name, into the object.
func recordsCommand(args []string) bool {
	return anyHasPrefix(args, "-frecord-", "-grecord-", "-record-command-line", "-dwarf-debug-flags", "-flto", "-fprofile-", "-fauto-profile",
		"-fbranch-probabilities", "--coverage", "-ftest-coverage", "-coverage-", "-fembed-")
}

// recordsFolders is true for options that put the folder of a compile into the object.
func recordsFolders(args []string, source string) bool {
	debugs := false
	for _, arg := range args {
		if hasPrefix(arg, "-g", "-debug-info-kind=") && !hasPrefix(arg, "-gno-", "-gz") {
			debugs = arg != "-g0"
		}
	}
	mapped := anyHasPrefix(args, "-fdebug-prefix-map="+source+"=", "-ffile-prefix-map="+source+"=")
	return debugs && !mapped || recordsCommand(args) || anyHasPrefix(args, "-fsanitize", "-fcoverage-mapping", "-Wa,-g", "-Wa,--g", "--gdwarf")
}

// isPlain reports whether a path stands in a dependency file as it is, with nothing escaped.
func isPlain(path string) bool {
	return path != "" && !strings.ContainsAny(path, " \t\n\\#$:\"")
}

// processor describes what -march=native finds.
func processor() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	first, _, _ := strings.Cut(string(text), "\n\n")
	lines := slices.DeleteFunc(strings.Split(first, "\n"), func(line string) bool {
		return !hasPrefix(line, "vendor_id", "cpu family", "model", "cache size", "flags")
	})
	return strings.Join(lines, "\n")
}

func sum(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:20])
}

func sumOf(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	return sum(text)
}
