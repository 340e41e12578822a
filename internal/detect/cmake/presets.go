package cmake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

// PresetsFile holds a project's presets.
const PresetsFile = "CMakePresets.json"

// maxPresetFiles bounds the files that presets may include.
const maxPresetFiles = 100

var presetMacro = regexp.MustCompile(`\$(p?env|vendor)?\{(\w+)\}`)

// Preset is a configure preset that can be used on Linux, with all that it inherits.
type Preset struct {
	Name, Generator string
	// BuildFolder is relative to the project. It is empty unless the preset's binaryDir is inside the project.
	BuildFolder string
	// Definitions are its cache variables and, under names such as ENV{CXX}, its environment.
	Definitions map[string]string
}

// presetEntry is an item of configurePresets.
type presetEntry struct {
	Name, Generator, BinaryDir, ToolchainFile string
	Hidden                                    bool
	Inherits                                  presetNames
	CacheVariables, Environment               map[string]*presetValue
	Condition                                 json.RawMessage
}

// presetNames is one name or a list of them.
type presetNames []string

func (n *presetNames) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(n))
}

// presetValue is a text or a boolean, by itself or as {"type": ..., "value": ...}.
type presetValue string

func (v *presetValue) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		return json.Unmarshal(data, &struct{ Value *presetValue }{v})
	case '"':
		return json.Unmarshal(data, (*string)(v))
	}
	*v = presetValue(strings.ToUpper(string(data)))
	return nil
}

// Presets returns the configure presets of the project in dir, less hidden ones and those for other systems.
func Presets(files *tree.Tree, dir string) ([]Preset, error) {
	entries, err := readPresets(files, dir)
	if err != nil {
		return nil, err
	}
	byName := map[string]presetEntry{}
	for _, e := range entries {
		byName[e.Name] = e
	}
	var presets []Preset
	for _, e := range entries {
		if e.Hidden {
			continue
		}
		e.CacheVariables, e.Environment = map[string]*presetValue{}, map[string]*presetValue{}
		if e.inherit(e.Name, byName, map[string]bool{}); e.holds(dir) {
			presets = append(presets, e.preset(dir))
		}
	}
	return presets, nil
}

func readPresets(files *tree.Tree, dir string) ([]presetEntry, error) {
	var entries []presetEntry
	names := []string{path.Join(dir, PresetsFile), path.Join(dir, "CMakeUserPresets.json")}
	for i := 0; i < min(len(names), maxPresetFiles); i++ {
		if !files.HasFile(names[i]) {
			continue
		}
		var content struct {
			Include          []string
			ConfigurePresets []presetEntry
		}
		if err := json.Unmarshal([]byte(files.Read(names[i])), &content); err != nil {
			return nil, fmt.Errorf("%s: %w", names[i], err)
		}
		entries = append(entries, content.ConfigurePresets...)
		for _, included := range content.Include {
			included = path.Join(path.Dir(names[i]), strings.NewReplacer("${hostSystemName}", "Linux", "${fileDir}", ".", "${sourceDir}", ".").Replace(included))
			if !slices.Contains(names, included) {
				names = append(names, included)
			}
		}
	}
	return entries, nil
}

// inherit fills in what e still lacks from the named preset, and then from that one's parents in order.
func (e *presetEntry) inherit(name string, byName map[string]presetEntry, seen map[string]bool) {
	if seen[name] {
		return
	}
	seen[name] = true
	parent := byName[name]
	e.Generator, e.BinaryDir = cmp.Or(e.Generator, parent.Generator), cmp.Or(e.BinaryDir, parent.BinaryDir)
	e.ToolchainFile = cmp.Or(e.ToolchainFile, parent.ToolchainFile)
	if e.Condition == nil {
		e.Condition = parent.Condition
	}
	e.CacheVariables, e.Environment = onTopOf(parent.CacheVariables, e.CacheVariables), onTopOf(parent.Environment, e.Environment)
	for _, next := range parent.Inherits {
		e.inherit(next, byName, seen)
	}
}

func onTopOf(base, own map[string]*presetValue) map[string]*presetValue {
	merged := map[string]*presetValue{}
	maps.Copy(merged, base)
	maps.Copy(merged, own)
	return merged
}

// holds evaluates the usual condition, which compares the system's name. Any other counts as true.
func (e presetEntry) holds(dir string) bool {
	var condition struct{ Type, LHS, RHS string }
	if json.Unmarshal(e.Condition, &condition) != nil {
		return string(e.Condition) != "false"
	}
	left, right := e.expand(condition.LHS, dir), e.expand(condition.RHS, dir)
	fails := condition.Type == "equals" && left != right || condition.Type == "notEquals" && left == right
	return !fails || isUnknown(left+right)
}

func (e presetEntry) preset(dir string) Preset {
	p := Preset{Name: e.Name, Generator: e.Generator, Definitions: map[string]string{}}
	for name, value := range e.Environment {
		if value != nil {
			p.Definitions["ENV{"+name+"}"] = e.expand(string(*value), dir)
		}
	}
	for name, value := range e.CacheVariables {
		if value != nil {
			p.Definitions[name] = e.expand(string(*value), dir)
		}
	}
	if e.ToolchainFile != "" {
		p.Definitions["CMAKE_TOOLCHAIN_FILE"] = e.expand(e.ToolchainFile, dir)
	}
	top := path.Join(sourceRoot, dir)
	folder := e.expand(e.BinaryDir, dir)
	if !path.IsAbs(folder) {
		folder = path.Join(top, folder)
	}
	if inside, found := strings.CutPrefix(path.Clean(folder), top+"/"); found && !isUnknown(inside) {
		p.BuildFolder = inside
	}
	return p
}

// expand replaces a preset's macros. ROCM_PATH becomes /opt/rocm, the layout that presets assume for it.
func (e presetEntry) expand(text, dir string) string {
	known := map[string]string{
		"${sourceDir}": path.Join(sourceRoot, dir), "${presetName}": e.Name, "${generator}": e.Generator, "${hostSystemName}": "Linux",
		"$env{ROCM_PATH}": "/opt/rocm", "$penv{ROCM_PATH}": "/opt/rocm",
	}
	return presetMacro.ReplaceAllStringFunc(text, func(macro string) string { return cmp.Or(known[macro], Unknown) })
}
