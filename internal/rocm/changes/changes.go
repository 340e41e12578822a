// Package changes lists what each ROCm release changed in a way that breaks builds, and what to write
// in its place. The facts come from the changelogs of HIP, hipBLAS and rocPRIM, and from the releases' headers.
package changes

import "slices"

// Change is one thing that a release removed, altered or added.
type Change struct {
	// Name is what changed, as a program writes it.
	Name string
	// Release is the first one with the change, as X.Y.
	Release string
	// What completes the sentence "ROCm X.Y ...".
	What string
	// Advice says what to write.
	Advice string
	// Message is a regular expression for a tool's error or warning. Its quotes are plain ones.
	Message string
	// Context, if set, must match the message, the source that it quotes or its notes.
	Context string
}

// Hint says what changed and what to do about it.
func (c Change) Hint() string { return "ROCm " + c.Release + " " + c.What + ". " + c.Advice }

// All lists the changes. Of two that match a message, the earlier one holds.
func All() []Change { return slices.Concat(movedHeaders(), removals, additions) }

// missing matches clang's and GCC's words for a name that is not declared, or that is deprecated.
func missing(names string) string {
	quoted := `'(?:\w+::)*(?:` + names + `)(?:[<(][^']*)?'`
	return `(?:undeclared (?:identifier|function)|unknown type name|(?:member|type|template) named|implicit declaration of function) ` + quoted +
		`|` + quoted + ` (?:was not declared|has not been declared|undeclared|does not name a|is not a member|is deprecated|has been marked as deprecated|is not defined)`
}

// missingHeader matches clang's and GCC's words for a header that they do not find.
func missingHeader(names string) string {
	return `'(?:` + names + `)' file not found|error: (?:` + names + `): No such file`
}
