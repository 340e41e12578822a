package diagnose

import (
	"bytes"
	"regexp"
	"strings"
)

const compilerWarning = `\d: warning: |(?:clang(?:\+\+)?|gcc|g\+\+|cc1plus): warning: |\d warnings? generated`

// isUnderDiagnostic reports whether a line is a compiler's note, or the source that it shows in a
// margin. These can be most of a log, so it uses no regular expression.
func isUnderDiagnostic(raw []byte) bool {
	if i := bytes.Index(raw, []byte(": note: ")); i > 0 && isDigit(raw[i-1]) && !bytes.Contains(raw[:i], []byte("error")) {
		return true
	}
	for rest := raw; ; { // a CI prefix may hold a bar of its own
		margin, source, found := bytes.Cut(rest, []byte(" | "))
		if !found {
			return false
		}
		before := bytes.TrimRight(margin, digits)
		numbered := len(before) < len(margin) && (len(before) == 0 || before[len(before)-1] == ' ')
		if numbered || bytes.HasSuffix(margin, []byte("    ")) && len(bytes.Trim(source, "^~ ")) == 0 {
			return true
		}
		rest = source
	}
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
	inCompiler     = regexp.MustCompile(compilerFrame)
	passedTest     = regexp.MustCompile(`(?: (?:PASSED|XFAIL|SKIPPED)\b| \.\.\. ok$|\.\.\. +Passed )`)
	errorDirective = regexp.MustCompile(`^(?:\d+ \| +)?# *error\b`)
	caretLine      = regexp.MustCompile(`^[~ ]*\^[~^ ]*$`)
	diagnostic     = regexp.MustCompile(`(?i)(?:\d\)?|^): (?:fatal )?(?:error|warning|note)\b`)
)

// isQuoted reports whether a line only mentions a failure: it is source code, a command, or the
// name of something that passed.
func isQuoted(w window) bool {
	text := w.text(0)
	switch {
	case strings.Contains(text, signalHandlerFrame), strings.HasPrefix(text, "#") && inCompiler.MatchString(text):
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
