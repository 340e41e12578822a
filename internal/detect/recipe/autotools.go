package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/text/shell"
)

var (
	configureFiles = []string{"configure", "configure.ac", "configure.in"}

	m4Comment = regexp.MustCompile(`(?m)(^[ \t]*#|\bdnl\b).*`)
	// An option is declared by a macro, shown in a help text, or known only by the variable that it sets.
	declaredOption = regexp.MustCompile(`AC_ARG_(WITH|ENABLE)\(\s*\[?([\w-]+)`)
	shownOption    = regexp.MustCompile(`--(with|enable)-([\w-]+)`)
	optionVariable = regexp.MustCompile(`\$\{?(with|enable)_(\w+)`)
	declaredVar    = regexp.MustCompile(`AC_ARG_VAR\(\s*\[?(\w+)`)
)

func (r *Reader) readAutotools(dir string, request Request) []Recipe {
	first := r.files.First(dir, configureFiles...)
	if first == "" {
		return nil
	}
	generate := ""
	if first != "configure" {
		generate = "autoreconf --force --install\n"
		if script := r.files.First(dir, "autogen.sh", "bootstrap", "bootstrap.sh"); script != "" {
			generate = "NOCONFIGURE=1 bash ./" + script + "\n"
		}
	}
	hip, compiler := r.compilerFor(dir, r.filesNamed(dir, "configure*", "*.m4", "*.am", "*.in", "*.mk"), request)
	return r.configureOptions(dir).recipes(hip, compiler, request, func(added choices) string {
		return generate + added.line("./configure") + "\n" + makeBuild
	})
}

func (r *Reader) configureOptions(dir string) options {
	var o options
	if r.files.First(dir, configureFiles...) == "" {
		return o
	}
	// A generated configure comes last, since its lines mean little to the user.
	files := append(r.filesNamed(dir, "configure.ac", "configure.in", "*.m4"), path.Join(dir, "configure"))
	var codes []string
	for _, file := range files {
		codes = append(codes, m4Comment.ReplaceAllString(r.files.Read(file), ""))
	}
	all := strings.Join(codes, "\n")
	seen := map[string]bool{}
	for _, pattern := range []*regexp.Regexp{declaredOption, optionVariable, shownOption} {
		// Help texts also speak of other programs' options, so they count only where nothing is declared.
		if len(o.switches) > 0 && (pattern == shownOption || slices.ContainsFunc(o.switches, func(s option) bool { return isPlainSwitch(s.name) })) {
			break
		}
		for i, code := range codes {
			for _, m := range pattern.FindAllStringSubmatchIndex(code, -1) {
				flag := strings.ToLower("--"+code[m[2]:m[3]]) + "-" + strings.ReplaceAll(code[m[4]:m[5]], "_", "-")
				if !seen[flag] && len(seen) < maxSearched {
					seen[flag] = true
					o.addFlag(flag, all, tree.PlaceOf(files[i], code, m[0]))
				}
			}
		}
	}
	for i, code := range codes {
		for _, m := range declaredVar.FindAllStringSubmatchIndex(code, maxSearched) {
			if name := code[m[2]:m[3]]; isGPUTargetOption(name) {
				o.targets = append(o.targets, option{name, shell.Expanded(name + "=$GFX"), tree.PlaceOf(files[i], code, m[0])})
			}
		}
	}
	// Beside a plain switch, --with-rocm=DIR only says where ROCm is.
	if slices.ContainsFunc(o.switches, func(s option) bool { return !s.arg.Expand && isPlainSwitch(s.name) }) {
		o.places = append(o.places, slices.DeleteFunc(slices.Clone(o.switches), func(s option) bool { return !s.arg.Expand || !isPlainSwitch(s.name) })...)
		o.switches = slices.DeleteFunc(o.switches, func(s option) bool { return s.arg.Expand })
	}
	return o
}

// addFlag sorts a flag of configure into the options. It searches code, the project's configure files,
// to learn what value the flag takes.
func (o *options) addFlag(flag, code string, at tree.Place) {
	isChoice := tree.HasWord(flag, choiceWords...)
	if !isChoice && !tree.NamesHIP(flag) && !isTargetOption(flag) {
		return
	}
	variable := strings.ReplaceAll(flag[len("--"):], "-", "_")
	help := regexp.MustCompile(regexp.QuoteMeta(flag) + `(?:@<:@|\[|\()*=(.*)`).FindStringSubmatch(code)
	wantsPlace := regexp.MustCompile(`\$\{?` + variable + `\}?/`).MatchString(code)
	var choices []string
	if help != nil {
		words := tree.Words(help[1])
		wantsPlace = wantsPlace || len(words) > 0 && slices.Contains(placeWords, words[0])
		choices = slices.DeleteFunc(hipValuesAmong(helpWord.FindAllString(help[1], -1)), func(value string) bool { return !slices.Contains(hipValues, value) })
	}
	switch {
	case isGPUTargetOption(flag), isTargetOption(flag) && help != nil && strings.Contains(help[1], "gfx"):
		o.targets = append(o.targets, option{flag, shell.Expanded(flag + "=$GFX"), at})
	case isSwitchName(flag) && wantsPlace:
		o.switches = append(o.switches, option{flag, shell.Expanded(flag + "=$ROCM_PATH"), at})
	case isSwitchName(flag):
		o.switches = append(o.switches, option{flag, shell.Literal(flag), at})
	case tree.NamesHIP(flag) && len(tree.Words(flag)) == 3 && slices.Contains(placeWords, lastWord(flag)):
		o.places = append(o.places, option{flag, shell.Expanded(flag + "=$ROCM_PATH"), at})
	case isChoice && len(choices) > 0:
		o.switches = append(o.switches, option{flag, shell.Literal(flag + "=" + choices[0]), at})
	case isGPUSwitch(flag):
		o.gpuSwitches = append(o.gpuSwitches, option{flag, shell.Literal(flag), at})
	}
}
