package size

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func TestTheEstimateCountsLibraries(t *testing.T) {
	for _, test := range []struct {
		config, cmakeLists string
		want               Size
	}{
		{"rocm: [6.2, 6.4]", "find_package(rocprim)\n# find_package(rocblas)", Size{2, 8}},
		{"rocm: 6.2\npackages: rocblas-dev", "", Size{2, 7}},
		{"rocm: 6.2", "find_package(hipblas REQUIRED)\ntarget_link_libraries(a -lrocblas)", Size{3, 13}},
		{"rocm: 6.2\ninstall-missing: false", "find_package(hipblas)", plainImage},
		{"rocm: 6.2\npackages: rocm-libs", "find_package(hipblas)", completeImage},
		{"rocm: [latest, host]", "find_package(hipblas)", fullImage},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"gfxmatrix.yaml": "build: make\n" + test.config, "CMakeLists.txt": test.cmakeLists} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		p, err := plan.Load(dir, "", plan.Selection{})
		if err != nil {
			t.Fatal(err)
		}
		if got := Of(p, os.DirFS(dir)).Total(); got != test.want {
			t.Errorf("%q with %q: got %v, want %v", test.config, test.cmakeLists, got, test.want)
		}
	}
}
