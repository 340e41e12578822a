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
	setupFile = "setup.py"
	// pip would build in a temporary folder, where the device code is not seen, and without the row's PyTorch.
	torchBuild = "python3 " + setupFile + " build_ext"
)

// environmentRead matches Python that reads a variable, with its default and what it is compared with.
var environmentRead = regexp.MustCompile(`os\.(?:getenv\(|environ\.get\(|environ\[)\s*["'](\w+)["']\s*(?:,\s*([^()]*?))?\s*[)\]](?:\.\w+\(\))*(?:\s*==\s*["'](\w+)["'])?`)

func (r *Reader) readTorch(dir string, request Request) []Recipe {
	file := path.Join(dir, setupFile)
	code := r.files.Read(file)
	isExtension := strings.Contains(code, "CUDAExtension") || strings.Contains(code, "cpp_extension") && strings.Contains(code, "hip")
	if !isExtension {
		return nil
	}
	var added choices
	seen := request.environment()
	for _, m := range environmentRead.FindAllStringSubmatchIndex(code, maxSearched) {
		group := func(i int) string {
			if m[2*i] < 0 {
				return ""
			}
			return strings.Trim(code[m[2*i]:m[2*i+1]], `"'`)
		}
		name, fallback, wanted := group(1), group(2), group(3)
		if _, done := seen[name]; done {
			continue
		}
		if wanted == "" {
			wanted = "1"
		}
		// Many extensions are built only where a GPU is found, unless a variable insists.
		forces := tree.HasWord(name, "force") && slices.Contains([]string{"cuda", "rocm", "hip", "gpu"}, lastWord(name)) && !tree.HasWord(name, "only", "no")
		var arg shell.Argument
		does := turnsHIPOn
		switch {
		case isGPUTargetOption(name):
			arg, does = shell.Expanded(name+"=$GPU_TARGETS"), takesTarget
		case (forces || isSwitchName(name) && isPlainSwitch(name)) && slices.Contains(trueWords, strings.ToLower(wanted)) && !strings.EqualFold(fallback, wanted):
			arg = shell.Literal(name + "=" + wanted)
		default:
			continue
		}
		seen[name] = ""
		added = added.plus(choose(arg, does, tree.PlaceOf(file, code, m[0])).asVariable())
	}
	recipe := newRecipe(added.line(torchBuild), added, likely)
	recipe.Reasons = slices.Insert(recipe.Reasons, 0, file+" builds a PyTorch extension, so each row needs a PyTorch for ROCm.")
	return []Recipe{recipe}
}
