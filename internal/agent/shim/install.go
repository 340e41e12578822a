package shim

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// realSuffix is added to the name of a program that a shim replaces. The program stays in its folder, because
// it finds its headers and libraries from there. clang takes the suffix for an extension, and does not print it.
const realSuffix = ".real"

// maxShebang is the longest #! line that every version of Linux reads.
const maxShebang = 127

var (
	compilers = []string{"cc", "c++", "gcc", "g++", "clang", "clang++", "amdclang", "amdclang++"}
	linkers   = []string{"ld", "ld.bfd", "ld.gold", "ld.lld", "lld"}
	gpuTools  = []string{"amdgpu-arch", "offload-arch", "rocm_agent_enumerator", "rocminfo"}
)

// kindOf returns which of the kinds a program is, or "" if none. It ignores a target and a version in the
// name, so x86_64-linux-gnu-g++-14 is g++.
func kindOf(program string, kinds ...[]string) string {
	name := strings.TrimSuffix(filepath.Base(program), realSuffix)
	if i := strings.LastIndex(name, "-"); i >= 0 && strings.Trim(name[i+1:], "0123456789.") == "" {
		name = name[:i]
	}
	for _, kind := range slices.Concat(kinds...) {
		if name == kind || strings.HasSuffix(name, "-"+kind) {
			return kind
		}
	}
	return ""
}

// Installer writes a row's shims.
type Installer struct {
	// Agent is the agent's program, and Row the row's own folder.
	Agent, Row string
	// Path lists the folders on a step's PATH.
	Path      []string
	Toolchain job.Toolchain
	// EnumeratorListsCPU says that the row's own rocm_agent_enumerator prints CPUAgent first.
	EnumeratorListsCPU bool
}

// InPlace puts each shim where the real program was, so that no call gets past it. It is for containers.
// hipccCalls is the program that hipcc runs to compile.
func (in Installer) InPlace(hipccCalls string) error {
	root := in.Toolchain.Root
	folders, _ := filepath.Glob("/usr/lib/llvm-*/bin")
	folders = slices.Concat(in.Path, folders, []string{root + "/bin", root + "/llvm/bin", root + "/lib/llvm/bin", filepath.Dir(in.Toolchain.Clang)})
	// commands has the agent's command for each file that gets a shim.
	commands := map[string]string{}
	// A wrapper in place of hipcc or of its clang may do anything, so it always has to run.
	if hipcc, err := filepath.EvalSymlinks(in.Toolchain.Hipcc); err == nil && isRealHipcc(hipcc) && isRealCompiler(hipccCalls) {
		commands[hipcc] = job.CommandHipcc
	}
	for _, dir := range folders {
		for _, program := range programsIn(dir, compilers, linkers, gpuTools) {
			file, err := filepath.EvalSymlinks(program)
			switch {
			case err != nil:
				continue
			case kindOf(file, gpuTools) != "":
				commands[file] = job.CommandGPUTool
			case kindOf(file, compilers, linkers) != "" && isELF(file):
				commands[file] = job.CommandCompiler
			default:
				continue
			}
			if isELF(file) {
				linkByName(file+realSuffix, program)
			}
		}
	}
	for file, command := range commands {
		if err := in.replace(file, command); err != nil {
			return err
		}
	}
	return in.finish(layout{})
}

// isRealHipcc recognises AMD's hipcc, which is a program or else a Perl script that starts hipcc.pl.
func isRealHipcc(file string) bool {
	return filepath.Base(file) == "hipcc" && (isELF(file) || isPerl(file) && IsProgram(file+".pl"))
}

func isPerl(file string) bool {
	text, _ := os.ReadFile(file) // A file that cannot be read is no script.
	shebang, _, _ := strings.Cut(string(text), "\n")
	return strings.HasPrefix(shebang, "#!") && strings.Contains(shebang, "perl")
}

// nameLink is the place of a link that leads to a real program and has the name by which it is called.
//
// lld and clang decide what to be by that name: ld.lld or wasm-ld, clang or clang++. It normally reaches
// them as argv[0], but an emulator such as Rosetta replaces that with the path of the file that was
// started. The links lie in a folder beside the program's own, so that paths such as ../lib still hold.
func nameLink(program, name string) string {
	return filepath.Join(filepath.Dir(program)+realSuffix, filepath.Base(name))
}

// linkByName ignores errors: a name is often found in several folders, and only emulators need the link.
func linkByName(program, name string) {
	link := nameLink(program, name)
	_ = os.MkdirAll(filepath.Dir(link), 0o755)
	_ = os.Symlink(program, link)
}

// pathByName returns the path by which to start a real program that is called by a name.
func pathByName(program, name string) string {
	if target, _ := os.Readlink(nameLink(program, name)); target == program {
		return nameLink(program, name)
	}
	return program
}

// replace renames a program and puts a shim in its place. The shim gets the program's mtime, by which
// ccache tells one compiler from another.
func (in Installer) replace(program, command string) error {
	info, err := os.Stat(program)
	if err != nil {
		return err
	}
	if err := os.Rename(program, program+realSuffix); err != nil {
		return err
	}
	// A #! line that names the agent saves starting a shell for each compile.
	if line := "#!" + in.Agent + " " + command + " " + program + realSuffix + "\n"; len(line) <= maxShebang {
		err = os.WriteFile(program, []byte(line), 0o755)
	} else {
		err = in.write(program, command, Quote(program+realSuffix), `"$0"`)
	}
	return errors.Join(err, os.Chtimes(program, info.ModTime(), info.ModTime()))
}

// Beside writes the shims into the row's folder, and changes nothing else. It is for toolchains on this
// machine. hipccUses reports whether HIP_CLANG_PATH makes hipcc call the clang in a folder. If it does not,
// hipcc itself gets a shim.
func (in Installer) Beside(hipccUses func(clangFolder string) bool) error {
	l := layout{Mirrors: map[string]string{}, Launcher: filepath.Join(in.Row, "launcher")}
	shimHipcc := in.Toolchain.Hipcc != ""
	if shimHipcc && in.Toolchain.Clang != "" {
		dir := filepath.Dir(in.Toolchain.Clang)
		mirror, err := in.mirror(0, dir, realCompilersIn(dir))
		if err != nil {
			return err
		}
		// Builds look for LLVM's other tools in this folder too.
		if err := linkEntries(dir, mirror); err != nil {
			return err
		}
		if hipccUses(mirror) {
			l.ClangFolder, shimHipcc = mirror, false
		}
	}
	for i, dir := range in.Path {
		programs := realCompilersIn(dir)
		if hipcc := filepath.Join(dir, "hipcc"); shimHipcc && IsProgram(hipcc) {
			programs = append(programs, hipcc)
		}
		if len(programs) == 0 || !filepath.IsAbs(dir) {
			continue
		}
		var err error
		if l.Mirrors[dir], err = in.mirror(i+1, filepath.Clean(dir), programs); err != nil {
			return err
		}
	}
	return errors.Join(in.write(l.Launcher, job.CommandCompiler, "''"), in.finish(l))
}

func (in Installer) finish(l layout) error {
	l.GPUTools, l.EnumeratorListsCPU = filepath.Join(in.Row, "gpu-tools"), in.EnumeratorListsCPU
	err := os.MkdirAll(l.GPUTools, 0o755)
	names := slices.Clone(gpuTools)
	for _, dir := range in.Path {
		for _, program := range programsIn(dir, gpuTools) {
			names = append(names, filepath.Base(program))
		}
	}
	for _, name := range names {
		err = errors.Join(err, in.write(filepath.Join(l.GPUTools, name), job.CommandGPUTool, "''", `"$0"`))
	}
	return errors.Join(err, writeJSON(filepath.Join(in.Row, layoutFile), l))
}

// write makes a shim. words are shell code for the real program, and for the name by which it is called.
func (in Installer) write(name, command string, words ...string) error {
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s %s \"$@\"\n", Quote(in.Agent), command, strings.Join(words, " "))
	return os.WriteFile(name, []byte(script), 0o755)
}

// A mirror's path is ROW/mirror/NNNN/DIR, where NNNN is its number and DIR is the folder that it mirrors.
const (
	mirrorFolder = "/mirror/"
	mirrorDigits = 4
)

// mirror makes a folder with shims for some programs of dir. The mirror's parent folders link to the
// entries of dir's parents, so that a build which looks in ../lib from its compiler finds the real one.
func (in Installer) mirror(number int, dir string, programs []string) (string, error) {
	prefix := fmt.Sprintf("%s%s%0*d", in.Row, mirrorFolder, mirrorDigits, number)
	err := os.MkdirAll(prefix+dir, 0o755)
	for _, program := range programs {
		err = errors.Join(err, in.write(prefix+program, job.CommandCompiler, Quote(program), Quote(program)))
	}
	for above := filepath.Dir(dir); above != "/"; above = filepath.Dir(above) {
		err = errors.Join(err, linkEntries(above, prefix+above))
	}
	return prefix + dir, err
}

// withoutMirrors turns the paths that a build took from a mirror into the real ones, so that nothing
// that it makes, such as a RUNPATH, points into the row's folder.
func withoutMirrors(arg, row string) string {
	for {
		before, after, found := strings.Cut(arg, row+mirrorFolder)
		if !found || len(after) < mirrorDigits {
			return arg
		}
		arg = before + after[mirrorDigits:]
	}
}

// linkEntries links to each entry of dir that the mirror does not have yet.
func linkEntries(dir, mirror string) error {
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed gets no links.
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(mirror, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func programsIn(dir string, kinds ...[]string) []string {
	entries, _ := os.ReadDir(dir) // PATH often names folders that do not exist.
	var programs []string
	for _, entry := range entries {
		if file := filepath.Join(dir, entry.Name()); kindOf(file, kinds...) != "" && !strings.HasSuffix(file, realSuffix) && IsProgram(file) {
			programs = append(programs, file)
		}
	}
	return programs
}

func realCompilersIn(dir string) []string {
	return slices.DeleteFunc(programsIn(dir, compilers, linkers), func(program string) bool { return !isRealCompiler(program) })
}

// isRealCompiler is false for a wrapper, such as a script or ccache. That calls the next compiler on
// PATH, which has a shim of its own. AMD's amdclang++ is a link to amdllvm.
func isRealCompiler(program string) bool {
	file, err := filepath.EvalSymlinks(program)
	return err == nil && kindOf(file, compilers, linkers, []string{"amdllvm"}) != "" && isELF(file)
}

func isELF(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, err = io.ReadFull(file, magic[:])
	return err == nil && string(magic[:]) == "\x7fELF"
}
