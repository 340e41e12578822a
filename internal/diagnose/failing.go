package diagnose

import (
	"regexp"
	"slices"
)

const maxFailing = 64

// failingSources is the main source files whose compilers have printed an error and not yet ended.
// Under make -j, the errors of several come before any word from make.
type failingSources []string

// add reports whether an error is its compiler's first. One with no known source goes with the last.
func (f *failingSources) add(source string) bool {
	if len(*f) > 0 && source == "" || slices.Contains(*f, source) {
		return false
	}
	*f = append((*f)[max(0, len(*f)-maxFailing):], source)
	return true
}

var (
	inMainSource = regexp.MustCompile(`^(?:error: |In file included from |from )?([^:(]+\.(?:c|cc|cpp|cxx|cu|hip))[:(]\d`)
	// leadsIn is what compilers print above an error to say how they got to it.
	leadsIn = regexp.MustCompile(`^In file included from |^from |: (?:In |At global scope|  +(?:recursively )?required )`)
)

// mainSource returns the file that was being compiled when the window's error was printed, or "".
func mainSource(w window) string {
	var source string
	for d := 0; d == 0 || d >= -crashSpan && leadsIn.MatchString(w.text(d)); d-- {
		if m := inMainSource.FindStringSubmatch(w.text(d)); m != nil {
			source = m[1]
		}
	}
	return source
}
