package agent

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// usualRoots are where AMD installs ROCm. Its images do not put that on PATH.
func usualRoots() []string {
	nested, _ := filepath.Glob("/opt/rocm/core-*")
	versioned, _ := filepath.Glob("/opt/rocm-*")
	return slices.Concat([]string{"/opt/rocm"}, nested, versioned)
}

func firstWithCompiler(roots []string) string {
	for _, root := range roots {
		if hipcc, clang := compilersIn(root); hipcc+clang != "" {
			return root
		}
	}
	return ""
}

// compilersIn returns an installation's hipcc, or its clang if it has no hipcc.
func compilersIn(root string) (hipcc, clang string) {
	if hipcc = firstProgram([]string{filepath.Join(root, "bin")}, "hipcc"); hipcc != "" {
		return hipcc, ""
	}
	return "", clangIn([]string{filepath.Join(root, "bin"), filepath.Join(root, "llvm/bin"), filepath.Join(root, "lib/llvm/bin")})
}

// clangIn prefers AMD's name, then the plain one, and then Debian's newest clang++-N.
func clangIn(folders []string) string {
	names := []string{"amdclang++", "clang++"}
	for _, dir := range folders {
		versioned, _ := filepath.Glob(filepath.Join(dir, "clang++-[0-9][0-9]"))
		for _, file := range slices.Backward(versioned) {
			names = append(names, filepath.Base(file))
		}
	}
	return firstProgram(folders, names...)
}

// locateToolchain finds the row's compiler without running it. If there is none, the result has
// neither Hipcc nor Clang.
func (r *jobRun) locateToolchain() job.Toolchain {
	t := r.Job.Toolchain
	if t.Pinned {
		t.Hipcc, t.Clang = compilersIn(t.Root)
		return t
	}
	env := r.environment(t)
	if t.Hipcc = env.find("hipcc"); t.Hipcc != "" {
		t.Root = rootOf(t.Hipcc, env)
		return t
	}
	// The host row is the compiler that the user's own shell finds, so only containers are searched further.
	if r.Container != nil {
		if t.Root = firstWithCompiler(append([]string{env["ROCM_PATH"]}, usualRoots()...)); t.Root != "" {
			t.Hipcc, t.Clang = compilersIn(t.Root)
			return t
		}
	}
	if clang := clangIn(env.path()); clang != "" && hasHIP(rootOf(clang, env)) {
		t.Clang, t.Root = clang, rootOf(clang, env)
	}
	return t
}

func releaseOf(root string) string {
	release, _ := lineAfter(filepath.Join(root, ".info/version"), "")
	return release
}

func hasHIP(root string) bool {
	return slices.ContainsFunc([]string{"include/hip", ".info"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(root, name))
		return root != "" && err == nil
	})
}

// rootOf returns the installation that a compiler belongs to, which is the nearest folder above it that holds HIP.
func rootOf(compiler string, env environment) string {
	resolved, err := filepath.EvalSymlinks(compiler)
	if err != nil {
		resolved = compiler
	}
	for root := filepath.Dir(filepath.Dir(resolved)); root != "/"; root = filepath.Dir(root) {
		if sameFile(root, "/opt/rocm") {
			return "/opt/rocm"
		}
		// A wrapper in /usr/local/bin is no part of the ROCm in /usr.
		if hasHIP(root) && !strings.HasPrefix(resolved, root+"/local/") {
			return root
		}
	}
	// The compiler is a wrapper that lives outside its installation.
	var rocmPath []byte
	if hipconfig := env.find("hipconfig"); hipconfig != "" && env["ROCM_PATH"] == "" {
		command := exec.Command(hipconfig, "--rocmpath")
		command.Env = env.list()
		rocmPath, _ = command.Output() // Without an answer, the folder above the wrapper's is used.
	}
	return cmp.Or(env["ROCM_PATH"], strings.TrimSpace(string(rocmPath)), filepath.Dir(filepath.Dir(resolved)))
}
