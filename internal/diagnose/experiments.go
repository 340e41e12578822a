package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// experiments are the agent's runs of the failure's command with other flags.
func (f *candidate) experiments() []job.Experiment {
	if f.command == nil {
		return nil
	}
	return f.command.Experiments
}

// stillFailsWith reports whether a flag was tried, and the error stayed.
func (f *candidate) stillFailsWith(flag string) bool {
	return slices.ContainsFunc(f.experiments(), func(e job.Experiment) bool {
		tried := strings.Replace(strings.Join(e.Flags, " "), "=gnu++", "=c++", 1)
		return strings.Contains(tried, flag) && !e.Passed && strings.Contains(e.Output, errorMessage(f.evidence))
	})
}

// cure returns the flags with which the command succeeded, or "".
func (f *candidate) cure() string {
	for _, e := range f.experiments() {
		if e.Passed {
			return strings.Join(e.Flags, " ")
		}
	}
	return ""
}

// withCure adds to a hint the flags that were seen to help. A hint that names none of them stays only if
// it tells of a change in ROCm, since the flags then merely put that off.
func withCure(h hint, cure string) string {
	switch {
	case cure == "":
		return h.text
	case h.aboutRelease || strings.Contains(h.text, strings.Fields(cure)[0]):
		return h.text + " Tried: with `" + cure + "` this command succeeds."
	default:
		return "Add `" + cure + "`. That was tried, and this command succeeds with it."
	}
}

var (
	// messageStart matches what each driver puts before a backend's message.
	messageStart = regexp.MustCompile(`^.*?error: (?:\S+\.o )?(?:(?:<[\w ]+>|[^\s:]+):\d+:\d+: )?(?:in function .*?\): )?`)
	inFunction   = regexp.MustCompile(` in (?:function )?'(.*)'$`)
	debugFrame   = regexp.MustCompile(`(?:; |@\[ )([^\s:]+):(\d+)(?::(\d+))?`)
	errorPlace   = regexp.MustCompile(`^(?:\S*lld: error: )?([^\s:<]+):(\d+):(\d+): `)
	functionName = regexp.MustCompile(`Function Name: (\S+)`)
	referencedAt = regexp.MustCompile(`^>>> referenced by \S+:\d+ \((.+):(\d+)\)$|^>>> referenced by ([^\s:]+):(\d+)$`)
	referencedIn = regexp.MustCompile(`^>>> .*\.o:\((.+)\)$`)
)

// errorMessage is an error's own words, which are the same whichever tool of the compiler printed them.
func errorMessage(line string) string {
	return inFunction.ReplaceAllString(messageStart.ReplaceAllString(strings.TrimSpace(line), ""), "")
}

// backendError is an error as the backend prints it when it has line tables.
type backendError struct {
	message, function string
	// frames are the places of the code that failed, the innermost first.
	frames []results.Location
}

// readBackendErrors reads job.Command.Located.
func readBackendErrors(output string) []backendError {
	var errors []backendError
	named := 0 // The errors before this one belong to functions that are finished.
	for line := range strings.Lines(output) {
		line = printable([]byte(strings.TrimSpace(line)))
		if strings.Contains(line, "command failed") {
			break // A linker prints its remarks late, in no useful order.
		}
		if m := functionName.FindStringSubmatch(line); m != nil {
			for ; named < len(errors); named++ {
				if errors[named].function == "" {
					errors[named].function = m[1]
				}
			}
			continue
		}
		if strings.Contains(line, "error: ") {
			errors = append(errors, backendError{message: errorMessage(line), function: functionIn(line)})
		}
		if len(errors) > 0 {
			errors[len(errors)-1].readPlace(line)
		}
	}
	return errors
}

func (e *backendError) readPlace(line string) {
	if _, frames, found := strings.Cut(line, "debug-location"); found {
		for _, m := range debugFrame.FindAllStringSubmatch(frames, -1) {
			e.frames = append(e.frames, *newLocation(m[1], m[2], m[3]))
		}
	} else if m := errorPlace.FindStringSubmatch(line); m != nil {
		e.frames = append(e.frames, *newLocation(m[1], m[2], m[3]))
	} else if m := referencedAt.FindStringSubmatch(line); m != nil {
		e.frames = append(e.frames, *newLocation(m[1]+m[3], m[2]+m[4], ""))
	} else if m := referencedIn.FindStringSubmatch(line); m != nil && e.function == "" {
		e.function = m[1]
	}
}

// functionIn returns the function that a message of the backend ends by naming, or "".
func functionIn(message string) string {
	if m := inFunction.FindStringSubmatch(message); m != nil && strings.Contains(message, "exceed") {
		return m[1]
	}
	return ""
}

// locateInBackend gives an error that the backend printed with no position its line and its function.
func (f *candidate) locateInBackend(failure *Failure) {
	function := functionIn(f.evidence)
	if f.command != nil && (f.location == nil || f.location.Line == 0) {
		message := errorMessage(f.evidence)
		same := slices.DeleteFunc(readBackendErrors(f.command.Located), func(e backendError) bool {
			return e.message != message || function != "" && plainFunction(e.function) != plainFunction(function)
		})
		if n := max(f.repeat, 1); n <= len(same) {
			found := same[n-1]
			function, failure.Trail = found.function, slices.DeleteFunc(found.frames, func(at results.Location) bool { return at.Line == 0 })
			if i := slices.IndexFunc(failure.Trail, func(at results.Location) bool { return !libraryFile.MatchString(at.File) }); i >= 0 {
				at := failure.Trail[i]
				failure.Location = &at
			}
		}
	}
	if function == "" {
		return
	}
	if failure.Kernel = plainFunction(function); failure.Location != nil && failure.Location.Line > 0 {
		at := *failure.Location
		at.Function, failure.Location = failure.Kernel, &at
	}
}

// plainFunction is a function's name as the source writes it, without its parameters.
func plainFunction(symbol string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(demangle.Filter(symbol, demangle.NoParams), "(anonymous namespace)::", ""), "(")
	return strings.TrimPrefix(name, "void ")
}
