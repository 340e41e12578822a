package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

const (
	mesonFile  = "meson.build"
	mesonSetup = "meson setup build --buildtype=release"
	mesonBuild = `ninja -C build -j"$JOBS" ${KEEP_GOING:+-k0}`
)

var (
	hashComment  = regexp.MustCompile(`(?m)^[ \t]*#.*`)
	mesonOption  = regexp.MustCompile(`\boption\s*\(\s*'([\w-]+)'((?:'[^']*'|[^')])*)\)`)
	mesonKeyword = regexp.MustCompile(`(\w+)\s*:\s*(\[[^\]]*\]|'[^']*'|\w+)`)
	mesonString  = regexp.MustCompile(`[\w.+-]+`)
)

func (r *Reader) readMeson(dir string, request Request) []Recipe {
	if !r.files.HasFile(path.Join(dir, mesonFile)) {
		return nil
	}
	hip, compiler := r.compilerFor(dir, r.filesNamed(dir, mesonFile), request)
	return r.mesonOptions(dir).recipes(hip, compiler, request, func(added choices) string { return added.line(mesonSetup) + "\n" + mesonBuild })
}

func (r *Reader) mesonOptions(dir string) options {
	file := path.Join(dir, r.files.First(dir, "meson.options", "meson_options.txt"))
	code := hashComment.ReplaceAllString(r.files.Read(file), "")
	var o options
	for _, m := range mesonOption.FindAllStringSubmatchIndex(code, maxSearched) {
		name, keywords := code[m[2]:m[3]], map[string][]string{}
		for _, k := range mesonKeyword.FindAllStringSubmatch(code[m[4]:m[5]], -1) {
			keywords[k[1]] = mesonString.FindAllString(k[2], -1)
		}
		kind, value, at := strings.Join(keywords["type"], ""), keywords["value"], tree.PlaceOf(file, code, m[0])
		on := map[string]string{"boolean": "true", "feature": "enabled"}[kind]
		choices := hipValuesAmong(keywords["choices"])
		isOn := slices.Contains(value, on) || kind == "boolean" && value == nil
		switch {
		case on != "" && isSwitchName(name):
			o.on = o.on || isOn && isPlainSwitch(name)
			if !isOn {
				o.switches = append(o.switches, option{name, shell.Literal("-D" + name + "=" + on), at})
			}
		case on != "" && !isOn && (isGPUSwitch(name) || tree.HasWord(strings.Join(keywords["description"], " "), "hip", "rocm")):
			o.gpuSwitches = append(o.gpuSwitches, option{name, shell.Literal("-D" + name + "=" + on), at})
		case kind == "string" && tree.NamesHIP(name) && tree.HasWord(name, placeWords...):
			o.places = append(o.places, option{name, shell.Expanded("-D" + name + "=$ROCM_PATH"), at})
		case len(choices) > 0:
			o.on = o.on || slices.Contains(value, choices[0])
			o.switches = append(o.switches, option{name, shell.Literal("-D" + name + "=" + choices[0]), at})
		case on == "" && (isGPUTargetOption(name) || len(value) > 0 && targetName.MatchString(value[0])):
			o.targets = append(o.targets, option{name, shell.Expanded("-D" + name + "=$GFX"), at})
		}
	}
	return o
}
