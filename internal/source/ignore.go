package source

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// rule is a line of a .gitignore, or a pattern of the `ignore` key.
type rule struct {
	// folder is where the rule was found, with a slash at its end; empty at the top.
	folder, pattern string
	// An anchored pattern is for the path from folder, and any other for the last name in a path.
	anchored, onlyFolders, negated bool
}

// rules are in the order of their files, from the top folder down. The last one that matches decides.
type rules []rule

func newRule(folder, pattern string) rule {
	r := rule{folder: folder}
	pattern, r.onlyFolders = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	r.pattern = strings.TrimPrefix(pattern, "/")
	if strings.HasSuffix(r.pattern, "/**") {
		r.pattern += "/*" // To git this is what the folder holds, and not the folder.
	}
	return r
}

// plainBraces escapes the one piece of syntax that `ignore` has and git has not.
var plainBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// readRules reads an ignore file that applies to a folder.
func readRules(file, folder string) rules {
	content, _ := os.ReadFile(file) // Most folders have none.
	if folder += "/"; folder == "./" {
		folder = ""
	}
	var read rules
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		pattern := strings.TrimRight(line, " ")
		if strings.HasSuffix(pattern, `\`) && pattern != line {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		pattern, negated := strings.CutPrefix(pattern, "!")
		r := newRule(folder, plainBraces.Replace(pattern))
		r.negated = negated
		read = append(read, r)
	}
	return read
}

// ignore reports whether the rules leave out a name, whatever they say of the folders above it.
func (rs rules) ignore(name string, isFolder bool) bool {
	for _, r := range slices.Backward(rs) {
		subject, applies := strings.CutPrefix(name, r.folder)
		if !r.anchored {
			subject = path.Base(subject)
		}
		if applies && (isFolder || !r.onlyFolders) && doublestar.MatchUnvalidated(r.pattern, subject) {
			return !r.negated
		}
	}
	return false
}
