package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

var (
	// crashByFrames splits the signature of a crash that has no message: the signal, the pass and the frames.
	crashByFrames = regexp.MustCompile(`^([A-Za-z/ ]+?)( in pass '[^']*')?(?: at (.*)| compiling \S+)?$`)
	// backendMessage captures a message without the file before it and the function after it.
	backendMessage = regexp.MustCompile(`^(?:\S+\.o )?(?:<[\w ]+>|\S+): (.*?)(?: in '.*')?$`)
	// fromLinker matches the signature of a backend's error that the linker printed, which has no file.
	fromLinker = regexp.MustCompile(`^(?:\S+\.o )?<[\w ]+>: `)
)

// wording is one signature of what may be one finding, with the rows that have it.
type wording struct {
	identity identity
	frames   []string
	rows     []string
}

// sameFailures maps each failure to an earlier one that is the same in other words. One failure gets two
// signatures when one row has llvm-symbolizer and another has not, and when one row's offload driver
// makes code in the compiler and another's in the linker.
func sameFailures(r *results.Run) map[identity]identity {
	type key struct {
		cause        results.Cause
		source, core string
	}
	wordings := map[key][]*wording{}
	var order []key
	for i := range r.Cells {
		for _, f := range r.Cells[i].Failures {
			core, frames := coreOf(f)
			if core == "" {
				continue
			}
			k := key{f.Cause, f.Source, core}
			at := slices.IndexFunc(wordings[k], func(w *wording) bool { return w.identity == identityOf(f) })
			if at < 0 {
				if at = len(wordings[k]); at == 0 {
					order = append(order, k)
				}
				wordings[k] = append(wordings[k], &wording{identity: identityOf(f), frames: frames})
			}
			if w := wordings[k][at]; !slices.Contains(w.rows, r.Cells[i].ROCm) {
				w.rows = append(w.rows, r.Cells[i].ROCm)
			}
		}
	}
	same := map[identity]identity{}
	for _, k := range order {
		if k.cause == results.CompilerCrash {
			joinCrashes(wordings[k], strings.Contains(k.core, " in pass "), same)
		} else {
			joinBackendErrors(wordings[k], same)
		}
	}
	return same
}

// coreOf returns the part of a signature that every row words alike, or "" if it has no other part.
func coreOf(f results.Failure) (core string, frames []string) {
	switch {
	case f.Source == "":
	case f.Cause == results.CompilerCrash:
		if m := crashByFrames.FindStringSubmatch(f.Signature); m != nil {
			return m[1] + m[2], slices.Collect(strings.FieldsFuncSeq(m[3], func(r rune) bool { return r == ' ' || r == '<' }))
		}
	case f.Cause == results.CompileError && (f.Kernel != "" || fromLinker.MatchString(f.Signature) || strings.Contains(f.Signature, "instruction")):
		if m := backendMessage.FindStringSubmatch(f.Signature); m != nil {
			return m[1], nil
		}
	}
	return "", nil
}

// joinCrashes joins crashes of one file that no row has both of. Without llvm-symbolizer a stack trace
// lacks the compiler's private functions, so only the pass or a shared frame shows that two are one.
func joinCrashes(wordings []*wording, samePass bool, same map[identity]identity) {
	first := wordings[0]
	for _, other := range wordings[1:] {
		alike := samePass || len(first.frames) == 0 || len(other.frames) == 0 || overlap(first.frames, other.frames)
		if _, joined := same[other.identity]; alike && !joined && !overlap(first.rows, other.rows) && resolve(same, first.identity) != other.identity {
			same[other.identity] = resolve(same, first.identity)
			first.rows = append(first.rows, other.rows...)
		}
	}
}

// joinBackendErrors joins the linker's words for an error to the compiler's, if the compiler had only one.
func joinBackendErrors(wordings []*wording, same map[identity]identity) {
	isLinkers := func(w *wording) bool { return fromLinker.MatchString(w.identity.text) }
	compilers := slices.DeleteFunc(slices.Clone(wordings), isLinkers)
	for _, w := range wordings {
		if _, joined := same[w.identity]; isLinkers(w) && len(compilers) == 1 && !joined {
			same[w.identity] = compilers[0].identity
		}
	}
}

// resolve returns the identity that stands for f.
func resolve(same map[identity]identity, f identity) identity {
	for {
		next, joined := same[f]
		if !joined {
			return f
		}
		f = next
	}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}
