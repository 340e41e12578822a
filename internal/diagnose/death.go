package diagnose

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// A shell reports a death by signal N as the status 128+N.
const killedStatus = 137

// killedSignature is that of every kill, since which process is hit is a matter of chance.
const killedSignature = "killed (SIGKILL)"

func signalOfStatus(status int) string {
	switch status {
	case 132:
		return "Illegal instruction"
	case 133:
		return "Trace/breakpoint trap"
	case 134:
		return "Aborted"
	case 135:
		return "Bus error"
	case 136:
		return "Floating point exception"
	case 139:
		return "Segmentation fault"
	}
	return ""
}

var (
	compilerProgram = regexp.MustCompile(`^` + compilerName + `$`)
	compilerScript  = regexp.MustCompile(`^(?:\S*/)?(?:` + compilerName + `|clamp-\w+): line \d+: `)
	launcher        = regexp.MustCompile(`^(?:\w+=.*|[+$]+|\[\d+/\d+\]|s?ccache|distcc|env|exec|time|nice|libtool:|compile:|link:)$`)
	commandList     = regexp.MustCompile(`&&|\|\||;`)
	shellObituary   = regexp.MustCompile(`\d+ ` + fatalSignal + `(?:: \d+)? *(?:\([^)]*\))? *(\S.*)$`)
	pythonObituary  = regexp.MustCompile(`[cC]ommand '\[?'?([^' ]+)`)
	makeObituary    = regexp.MustCompile(`make(?:\[\d+\])?: \*\*\* \[(?:[^\]]*:\d+: )?([^\]]+)\]`)
	cmakeAction     = regexp.MustCompile(`\] (?:Building \S+ (?:\(Device\) )?object|Linking) `)
	objectFile      = regexp.MustCompile(`\.(?:o|obj|lo|bc|hsaco|co)$`)
)

func isBuildToolLine(text string) bool { return makeObituary.MatchString(text) }

// blame tells the death of a compiler from that of any other program. In doubt it is not the compiler.
func blame(w window) *rule {
	command := deadCommand(w)
	if compilerOf(command) != "" || cmakeAction.MatchString(command) || compilerScript.MatchString(w.text(0)) {
		return &compilerDied
	}
	return &programDied
}

// deadCommand finds the command whose death the window's line reports, or "".
func deadCommand(w window) string {
	text := w.text(0)
	if m := shellObituary.FindStringSubmatch(text); m != nil && !strings.HasPrefix(m[1], "(") {
		return m[1]
	}
	if m := pythonObituary.FindStringSubmatch(text); m != nil {
		return m[1]
	}
	if strings.HasPrefix(text, "FAILED: ") {
		return w.text(1)
	}
	for d := range 2 {
		if m := makeObituary.FindStringSubmatch(w.text(d)); m != nil {
			return recipeOf(m[1], w)
		}
	}
	for d := -2; d >= -6; d-- {
		if strings.HasPrefix(w.text(d), "FAILED: ") {
			return w.text(d + 1)
		}
	}
	// Nothing can have run what a command with -c made, so the death is that command's own.
	if previous := w.text(-1); isTraced(previous) || strings.Contains(previous, " -c ") {
		return previous
	}
	return ""
}

func isTraced(text string) bool {
	return strings.HasPrefix(text, "+ ") || strings.HasPrefix(text, "$ ")
}

// recipeOf finds the command that make echoed for a target. In a parallel build it is not the last.
func recipeOf(target string, w window) string {
	name := path.Base(target)
	stem := strings.TrimSuffix(name, path.Ext(name))
	isObject := objectFile.MatchString(name)
	for d := -1; w.line(d) != nil; d-- {
		text := w.text(d)
		if isBuildToolLine(text) || diagnostic.MatchString(text) || !strings.Contains(text, stem) {
			continue
		}
		for word := range strings.FieldsSeq(text) {
			base := path.Base(word)
			if base == name || isObject && sourceFile.MatchString(base) && strings.HasPrefix(base, stem+".") {
				for w.line(d) != nil && w.line(d).continued {
					d--
				}
				return laterStep(w, d, isObject)
			}
		}
	}
	if previous := w.text(-1); target == "all" || target == "build" || isObject && strings.HasPrefix(previous, "./") {
		return previous
	}
	return ""
}

// laterStep returns the command at distance d, unless the recipe went on to run a program of its own.
func laterStep(w window, d int, isObject bool) string {
	if isObject && d < -2 {
		return w.text(d) // in a parallel build, the lines between are other recipes'
	}
	for next := -1; next > d; next-- {
		if text := w.text(next); strings.HasPrefix(text, "./") && compilerOf(text) == "" {
			return text
		}
	}
	return w.text(d)
}

// compilerOf returns the compiler that a command line ends by running, or "".
func compilerOf(command string) string {
	parts := commandList.Split(strings.TrimSuffix(command, " && :"), -1)
	for word := range strings.FieldsSeq(parts[len(parts)-1]) {
		name := path.Base(strings.Trim(word, `"'`))
		switch {
		case launcher.MatchString(word), launcher.MatchString(name):
		case compilerProgram.MatchString(name):
			return name
		default:
			return ""
		}
	}
	return ""
}

// silentDeath is the clue for a step that died of a signal with no line to say so.
func (f *caseFile) silentDeath(end window, signal string, status int) *clue {
	c := f.endClue(end, results.RuntimeCrash, status)
	c.signature = signal
	if last := end.text(0); isTraced(last) && compilerOf(last) != "" {
		c.rule, c.location = &compilerDied, sourceIn(last)
	}
	c.evidence = fmt.Sprintf("%s (exit status %d)", signal, status)
	return c
}
