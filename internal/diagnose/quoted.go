package diagnose

import (
	"bytes"
	"regexp"
	"strings"
)

// isCompilerAside reports whether a line is a compiler's warning, its note, or the numbered source
// line under one. These can be most of a log, so it uses no regular expression.
func isCompilerAside(raw []byte) bool {
	for _, label := range []string{": warning: ", ": note: "} {
		if i := bytes.Index(raw, []byte(label)); i > 0 && isDigit(raw[i-1]) && !bytes.Contains(raw[:i], []byte("error")) {
			return true
		}
	}
	bar := bytes.Index(raw, []byte(" | "))
	if bar <= 0 || !isDigit(raw[bar-1]) {
		return false
	}
	margin := bytes.TrimRight(raw[:bar], digits)
	return len(margin) == 0 || margin[len(margin)-1] == ' '
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

var (
	quotedLine = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`\++ `, // a shell's trace
		`(?:Step \d+(?:/\d+)? ?: |#\d+ \[[^\]]*\] |> \[[^\]]*\] |STEP [\d/]+: )RUN `,
		`(?:echo|printf|grep|raise|except|assert|throw|def) `,
		`#\d+ +0x[0-9a-f]+ `, // a stack frame
		`File "[^"]+", line \d+`,
		`-- (?:Looking for|Performing Test|Checking|Installing:) `,
		`checking (?:for|whether|if) `,
		`\[ +(?:RUN|OK|SKIPPED) +\]`,
		`(?:=== RUN|--- PASS|PASS|XFAIL|ok \d+)[: ]`,
		`HEAD is now at `,
	}, "|") + `)`)
	passedTest = regexp.MustCompile(`(?: (?:PASSED|XFAIL|SKIPPED)\b| \.\.\. ok$|\.\.\. +Passed )`)
	caretLine  = regexp.MustCompile(`^[~ ]*\^[~^ ]*$`)
	diagnostic = regexp.MustCompile(`(?i)(?:\d\)?|^): (?:fatal )?(?:error|warning|note)\b`)
)

// isQuoted reports whether a line only mentions a failure: it is source code, a command, or the
// name of something that passed.
func isQuoted(w window) bool {
	text := w.text(0)
	switch {
	case strings.Contains(text, signalHandlerFrame):
		return false
	case quotedLine.MatchString(text), passedTest.MatchString(text):
		return true
	case strings.HasPrefix(w.text(-1), `File "`):
		return indentation(w.indented(0)) > indentation(w.indented(-1))
	case caretLine.MatchString(w.text(1)):
		return !diagnostic.MatchString(text)
	}
	return false
}
