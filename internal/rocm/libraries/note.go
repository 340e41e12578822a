package libraries

import "strings"

const noteStart = "installed what the build asked for, and built again; to spare that, add: packages: ["

// Note tells the user of the packages that a row turned out to need.
func Note(packages []string) string { return noteStart + strings.Join(packages, ", ") + "]" }

// InNote returns the packages of a Note; none for any other text.
func InNote(note string) []string {
	list, found := strings.CutPrefix(note, noteStart)
	if !found {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, "]"), ", ")
}
