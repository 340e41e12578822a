package action_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
)

// kernel builds for gfx90a, and is a compile error on its second line for gfx1030.
const kernel = `#ifdef __gfx1030__
#error this kernel needs wave64
#endif
__attribute__((global)) void fill(int *out) { *out = 1; }
`

// build leaves out HIP's headers, which are most of a small kernel's compile time.
const build = "hipcc -nogpuinc -include launch.h -c kernel.hip -o kernel.o"

const launch = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
`

// project is the files of a one-row project in dir, with more lines of configuration.
func project(dir, config string) map[string]string {
	return map[string]string{
		filepath.Join(dir, "kernel.hip"):     kernel,
		filepath.Join(dir, "launch.h"):       launch,
		filepath.Join(dir, "gfxmatrix.yaml"): "rocm: [{name: test, image: 'REGISTRY/hip:llvm19'}]\nbuild: " + build + "\n" + config,
	}
}

type step struct {
	ID, If, Uses, Run string
	With              map[string]string
}

type declarations map[string]struct{}

// definition is an action or a workflow.
type definition struct {
	Inputs, Outputs declarations
	Runs            struct{ Steps []step }

	On struct {
		Call struct{ Inputs, Outputs, Secrets declarations } `yaml:"workflow_call"`
	}
	Jobs map[string]struct {
		If    string
		Steps []step
	}
}

func definitionOf(t *testing.T, file string) definition {
	t.Helper()
	var d definition
	must(t, yaml.Unmarshal([]byte(read(t, file)), &d))
	return d
}

// stepsOf takes files of this repository.
func stepsOf(t *testing.T, files ...string) []step {
	t.Helper()
	var steps []step
	for _, file := range files {
		d := definitionOf(t, filepath.Join(root, file))
		steps = append(steps, d.Runs.Steps...)
		for _, job := range d.Jobs {
			steps = append(steps, job.Steps...)
		}
	}
	return steps
}

func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not on PATH", name)
	}
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	must(t, err)
	return string(content)
}

func write(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(content), 0o644))
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}
