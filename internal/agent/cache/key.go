package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strconv"
	"strings"
)

// format is the cache's version. Raise it when the meaning of a key or an entry changes.
const format = "4"

// hashSize is how many bytes of a SHA-256 hash the cache keeps.
const hashSize = 20

// newCompile works out the key of a process. It returns nil if no other cell could use the result.
func (c *command) newCompile(p process, output string) *compile {
	return (&compile{command: c, process: p, output: output}).withKey()
}

// newVerbatimCompile is like newCompile, for the final result of a command, which serves only the very same command line.
func (c *command) newVerbatimCompile(p process, output string) *compile {
	return (&compile{command: c, process: p, output: output, verbatim: true, final: true}).withKey()
}

func (k *compile) withKey() *compile {
	p, name := k.process, k.command.output
	if k.Dir == "" || k.movable() && (recordsFolders(p.args, k.Source) || !isPlain(k.Source)) {
		return nil
	}
	// A trial's output is named after its target, which has a marker of its own.
	if !k.links && !k.verbatim && k.trial == (trial{}) && isPlain(name) && !strings.HasPrefix(name, "./") && !recordsCommand(p.args) && !anyHasPrefix(k.args, "-Wp,-M") {
		k.Stem = withoutExtension(name)
	}
	k.markPaths()
	parts := []string{format, k.Toolchain, k.Analyzer, k.mark(k.cwd), k.mark(p.path)}
	for _, part := range slices.Concat(k.keyArguments(), variables(p.env, compilerVariables)) {
		part = k.mark(part)
		parts = append(parts, part)
		k.namesFolder = k.namesFolder || k.movable() && holdsFolderMarker(part) && !strings.Contains(part, "-compilation-dir=")
	}
	k.namesFolder = k.namesFolder || k.movable() && slices.ContainsFunc(k.defines, holdsFolderMarker)
	for _, part := range k.keyEnvironment() {
		parts = append(parts, k.mark(part))
	}
	for _, content := range k.keyFiles() {
		parts = append(parts, string(content[:]))
	}
	k.key = hashOf(parts...)
	return k
}

// keyFiles hashes the program, the sources and the files that earlier jobs made. The trace covers the
// sources too, but in the key they keep each edit's entries and locks apart.
func (k *compile) keyFiles() []contentHash {
	hashes := []contentHash{k.files.content(k.process.path)}
	for _, path := range k.sources {
		if slices.Contains(k.process.args, path) {
			hashes = append(hashes, k.files.content(path))
		}
	}
	for _, path := range k.temporaryFiles(k.process.args) {
		if path != k.output {
			hashes = append(hashes, k.files.hashFile(path))
		}
	}
	return hashes
}

// keyEnvironment lists what the trace does not show: how the process finds other programs, and what it
// asks the processor.
func (k *compile) keyEnvironment() []string {
	env := k.process.env
	parts := []string{lookPath(env, "as")}
	switch {
	case k.verbatim:
		parts = append(parts, driverVariables(env)...)
	case k.identifies || k.asks:
		parts = append(parts, getenv(env, "PATH"), getenv(env, "LIBRARY_PATH"))
	}
	if slices.ContainsFunc(k.process.args, func(arg string) bool { return strings.HasSuffix(arg, "=native") }) {
		parts = append(parts, processor())
	}
	return parts
}

// movable is true on an installed toolchain, where each cell has its source in another folder.
func (c *command) movable() bool { return c.Source != containerSource }

// keyArguments returns the arguments as the key holds them. It moves the macro definitions to k.defines,
// since the preprocessor decides whether they matter.
func (k *compile) keyArguments() []string {
	args := k.process.args
	var key []string
	keepsDefines := k.verbatim || recordsCommand(args) || anyHasPrefix(args, "-g3", "-ggdb3", "-fdebug-macro", "-debug-info-macro")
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
			key, k.otherArgs = append(key, arg, args[i]), append(k.otherArgs, arg, args[i])
			continue
		case i > 0 && slices.Contains([]string{"-o", "-MF", "-MT", "-MQ", "-dependency-file"}, args[i-1]):
			key = append(key, k.markOutput(arg))
		case (k.movable() || k.trial != trial{}) && strings.HasPrefix(arg, unitOption) && arg != unitOption+placeholderUnit &&
			slices.Contains(args, "-fcuda-is-device") && !slices.Contains(args, "-fgpu-rdc"):
			// The id is a hash of the command, and so of the cell's or the trial's folder. Another cell's id
			// is just as unique. Only in relocatable device code does it have to match the host's.
			key = append(key, unitOption+hashOf(k.mark(strings.Join(k.args, "\x00"))))
		default:
			key = append(key, arg)
		}
		k.otherArgs = append(k.otherArgs, arg)
	}
	return key
}

// compilerVariables are the prefixes of the variables that gcc, clang and the loader read. The rest of
// the environment stays out of keys, since it holds the cell's target.
var compilerVariables = []string{
	"CPATH=", "C_INCLUDE_PATH=", "CPLUS_INCLUDE_PATH=", "COMPILER_PATH=", "ROCM_PATH=", "HIP_PATH=", "HIP_DEVICE_LIB_PATH=",
	"GCC_", "CLANG_", "LLVM_", "LLD_", "AMD_", "AMDGPU_OPT", "OFFLOAD_BUNDLER_", "COMPRESSED_BUNDLE_", "LD_",
	"LANG", "LC_", "SOURCE_DATE_EPOCH=", "TZ=", "TERM=", "TERM_URLS=", "COLUMNS=", "NO_COLOR=",
}

// driverVariables picks the variables by which hipcc and clang's driver decide what to run.
func driverVariables(env []string) []string {
	return variables(env, slices.Concat(compilerVariables, []string{"PATH=", "LIBRARY_PATH=", "HIP", "HCC_", "HSA_", "ROCM", "CUDA", "DEVICE_LIB_PATH=", "PERL"}))
}

// variables returns, sorted, the variables that start with one of the prefixes.
func variables(env, prefixes []string) []string {
	var picked []string
	for _, variable := range env {
		if hasPrefix(variable, prefixes...) {
			name, _, _ := strings.Cut(variable, "=")
			picked = append(picked, name+"="+getenv(env, name))
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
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

// isPlain reports whether a path needs no escaping in a dependency file.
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

func hashBytes(data []byte) string {
	digest := sha256.Sum256(data)
	return hex.EncodeToString(digest[:hashSize])
}

func hashOf(parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = append(append(strconv.AppendInt(text, int64(len(part)), 10), ':'), part...)
	}
	return hashBytes(text)
}
