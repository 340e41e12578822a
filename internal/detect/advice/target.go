package advice

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var (
	targetFlag = regexp.MustCompile(`--(?:offload-arch|amdgpu-target|cuda-gpu-arch)=(\S+)`)
	// setter matches the start of an assignment in CMake, make, shell, Python or Meson.
	setter = regexp.MustCompile(`(?m)^\s*(?:(?i:set\s*\(|list\s*\(\s*APPEND|string\s*\(\s*APPEND)\s*(\w+)|(?:export\s+|override\s+)?(?:os\.environ\[["'])?(\w+)(?:["']\])?\s*[:?+]*=)`)
)

func processor(target string) string {
	name, _, _ := strings.Cut(target, ":")
	return name
}

// mention is a line of a build file that names a target.
type mention struct {
	at tree.Place
	// variable is what the line's statement sets, if anything.
	statement, variable string
	rank                int
}

// hardCodedTarget finds the line that makes the build use a target other than the cell's.
func (a adviser) hardCodedTarget(built []string) (string, *results.Location) {
	if slices.Contains(built, a.Target) && a.Failure.Cause == results.WrongTarget {
		return "", nil
	}
	var others []string
	for _, target := range built {
		// No file names the compiler's default target, so there is no line to find.
		isDefault := a.DefaultTarget && !slices.ContainsFunc(a.Commands, func(c job.Command) bool { return slices.Contains(c.Targets, target) })
		if target != a.Target && !isDefault && (a.Failure.Cause == results.WrongTarget || strings.Contains(a.Failure.Evidence, processor(target))) {
			others = append(others, regexp.QuoteMeta(processor(target)))
		}
	}
	if len(others) == 0 {
		if a.Failure.Cause == results.WrongTarget && a.DefaultTarget {
			return `The compiler was told no target, so it took its default. Add --offload-arch="$GFX" to its flags.`, nil
		}
		return "", nil
	}
	pattern := regexp.MustCompile(`\b(` + strings.Join(others, "|") + `)\b`)
	if target := pattern.FindString(a.Build); target != "" {
		return fmt.Sprintf(`The configuration's build command names %s. Put "$GFX" in its place; in cmake-args, an item such as {expand: "-DNAME=$GFX"} does that.`, target), nil
	}
	found := a.mentions(pattern)
	if len(found) == 0 {
		return "", nil
	}
	best := slices.MaxFunc(found, func(x, y mention) int { return x.rank - y.rank })
	return a.remedy(best, pattern.FindString(best.statement)), locationOf(best.at)
}

// mentions returns the lines that may choose a target, those of the nearest files first.
func (a adviser) mentions(target *regexp.Regexp) []mention {
	var found []mention
	for _, file := range a.files.Walk(".") {
		if !tree.IsBuildFile(file) {
			continue
		}
		lines := strings.Split(a.files.Read(file), "\n")
		for i, line := range lines {
			if !strings.Contains(line, "gfx") || !target.MatchString(tree.WithoutComments(line)) || tree.OnlyMentions(line) {
				continue
			}
			m := mention{at: tree.Place{File: file, Line: i + 1}, statement: statementUpTo(lines, i)}
			if names := setter.FindStringSubmatch(m.statement); names != nil {
				m.variable = names[1] + names[2]
			}
			// Rank the line. Each test outweighs all that follow it.
			for _, fact := range []bool{
				a.Workdir == "." || strings.HasPrefix(file, a.Workdir+"/"),
				isCMakeFile(file) == a.isCMake(),
				!slices.Contains([]string{".sh", ".py", ".json"}, path.Ext(file)) || strings.Contains(a.Build, path.Base(file)),
				a.File != "" && !strings.Contains(line, "?="), // The other files got the cell's target, so a default was overridden.
				a.File != "" && a.isAboutFile(file, lines, i),
				targetFlag.MatchString(line) || tree.HasWord(m.statement, "arch", "archs", "architectures", "target", "targets", "gfx"),
			} {
				if m.rank *= 2; fact {
					m.rank++
				}
			}
			found = append(found, m)
		}
	}
	return found
}

// isAboutFile reports whether a line of a build file seems to be about the file that lacks the target:
// the build file lies in that file's own folder, or the line or one just before it names the file.
func (a adviser) isAboutFile(buildFile string, lines []string, line int) bool {
	const lookBack = 2
	stem, _, _ := strings.Cut(path.Base(a.File), ".")
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(stem) + `\b`)
	inItsFolder := path.Dir(buildFile) != "." && path.Dir(buildFile) == path.Dir(a.File)
	return inItsFolder || slices.ContainsFunc(lines[max(0, line-lookBack):line+1], name.MatchString)
}

func isCMakeFile(name string) bool {
	return strings.Contains(strings.ToLower(path.Base(name)), "cmake")
}

// statementUpTo joins a line with those before it that it continues, by a backslash or within parentheses.
func statementUpTo(lines []string, last int) string {
	const longest = 30
	for first := last; first > max(last-longest, 0); first-- {
		before := strings.Join(lines[first-1:last], " ")
		if strings.Count(before, "(") > strings.Count(before, ")") {
			return before + " " + lines[last]
		}
	}
	first := last
	for first > 0 && strings.HasSuffix(lines[first-1], `\`) {
		first--
	}
	return strings.Join(lines[first:last+1], " ")
}

func (a adviser) remedy(m mention, target string) string {
	if m.variable == "" && strings.Contains(m.statement, "HIP_ARCHITECTURES") {
		return fmt.Sprintf("%s sets the property HIP_ARCHITECTURES to %s. Remove it, so that CMAKE_HIP_ARCHITECTURES holds.", m.at, target)
	}
	hint := fmt.Sprintf("%s hard-codes %s. ", m.at, target)
	if m.variable != "" {
		hint = fmt.Sprintf("%s hard-codes %s in %s. ", m.at, target, m.variable)
	}
	onlyTargets := m.variable != "" && !targetFlag.MatchString(m.statement)
	switch ext := path.Ext(m.at.File); {
	case isCMakeFile(m.at.File) && onlyTargets && strings.Contains(m.statement, "CACHE") && !strings.Contains(m.statement, "FORCE") && a.DefaultBuild:
		return hint + fmt.Sprintf(`Set cmake-args: [{expand: "-D%s=$GPU_TARGETS"}]`, m.variable)
	case isCMakeFile(m.at.File) && onlyTargets && strings.Contains(m.statement, "CACHE") && !strings.Contains(m.statement, "FORCE"):
		return hint + fmt.Sprintf(`Give cmake -D%s="$GPU_TARGETS".`, m.variable)
	case isCMakeFile(m.at.File) && slices.Contains([]string{"CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS", "AMDGPU_TARGETS"}, m.variable):
		return hint + fmt.Sprintf("That overrides the command line; set it only if(NOT DEFINED %s).", m.variable)
	case isCMakeFile(m.at.File):
		return hint + "Put ${GPU_TARGETS} in its place, which holds the cell's target."
	case ext == ".py" || ext == ".sh" || strings.HasPrefix(path.Base(m.at.File), "meson") || strings.HasPrefix(path.Base(m.at.File), "configure"):
		return hint + "Take it from the environment's GFX, which holds the cell's target."
	case onlyTargets:
		return hint + fmt.Sprintf(`Set build: %s %s="$GFX"`, a.makeLine(), m.variable)
	default:
		return hint + "Put $(GFX) in its place, which holds the cell's target, with a line GFX ?= " + target + " before it."
	}
}
