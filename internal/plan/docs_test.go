package plan

import (
	"fmt"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/config"
)

var (
	yamlBlock  = regexp.MustCompile("(?ms)^ *```ya?ml\\b[^\\n]*\\n(.*?)^ *```")
	isWorkflow = regexp.MustCompile(`(?m)^[ -]*(uses: |script:|jobs: *(#.*)?$)`)
)

func glob(t *testing.T, patterns ...string) []string {
	t.Helper()
	var paths []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join("../..", pattern))
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, matches...)
	}
	if len(paths) == 0 {
		t.Fatalf("there is no %s", patterns)
	}
	return paths
}

func TestConfigurationsInTheDocsLoad(t *testing.T) {
	loaded := 0
	for _, page := range glob(t, "README.md", "docs/*.md") {
		for i, block := range yamlBlock.FindAllStringSubmatch(readFile(t, page), -1) {
			if text := block[1]; !isWorkflow.MatchString(text) {
				loaded++
				t.Run(fmt.Sprintf("%s block %d", filepath.Base(page), i+1), func(t *testing.T) {
					mustLoad(t, projectFor(t, text), Selection{})
					if err := validate(t, text); err != nil {
						t.Error(err)
					}
				})
			}
		}
	}
	if loaded == 0 {
		t.Error("found no configuration in the docs")
	}
}

// projectFor writes a CMake project with all the files that the configuration names.
func projectFor(t *testing.T, text string) string {
	t.Helper()
	dir := files{defaultFile: text}.writeTo(t, t.TempDir())
	c, err := config.Read(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	named := files{cmakeLists: "", "CMakePresets.json": fmt.Sprintf(`{"configurePresets": [{"name": %q}]}`, c.Preset.Value)}
	for _, folder := range c.Workdir.Items {
		named[path.Join(folder.Value, cmakeLists)] = ""
	}
	for _, name := range append(config.Values(c.CACerts.Items), config.Values(c.SetupFiles.Items)...) {
		named[name] = certificate
	}
	for _, r := range c.ROCm.Items {
		if r.Dockerfile.Value != "" {
			named[r.Dockerfile.Value], named[path.Join(r.Context.Value, "file")] = "", ""
		}
	}
	return named.writeTo(t, dir)
}

func TestExamplesLoad(t *testing.T) {
	for _, file := range glob(t, defaultFile, "examples/*/*.yaml") {
		if _, err := Load(filepath.Dir(file), file, Selection{}); err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if err := validate(t, readFile(t, file)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestTheManualHasEveryKey(t *testing.T) {
	manual := readFile(t, "../../docs/configuration.md")
	for _, keys := range []reflect.Type{
		reflect.TypeFor[config.File](), reflect.TypeFor[config.Row](), reflect.TypeFor[config.Retry](), reflect.TypeFor[config.Rule](),
	} {
		for field := range keys.Fields() {
			if key := field.Tag.Get("json"); key != "" && !strings.Contains(manual, "`"+key+"`") {
				t.Errorf("docs/configuration.md lacks %s", key)
			}
		}
	}
}
