// Package libraries says which packages provide a header, a library or a tool that a build lacks.
package libraries

import (
	"path"
	"slices"
	"strings"
)

// Query is something that a build asked for. At most one field is set.
type Query struct {
	// Header is as it was included, such as hipblas/hipblas.h.
	Header string
	// CMakePackage is the name given to find_package, and PkgConfig the one given to pkg-config.
	CMakePackage, PkgConfig string
	// Library is the name after -l.
	Library string
	// Program is a command, with or without its folder.
	Program string
	// CMakeVersion is the oldest CMake that would do, such as 3.25.
	CMakeVersion string
}

// Kind is what sort of software a provider is.
type Kind int

// The kinds. Only a ROCm library has to come from the same release as the compiler.
const (
	ROCmLibrary Kind = iota
	BuildTool
	Other
)

// Provider is a piece of software, with all the packages that a build needs to use it.
type Provider struct {
	Name string
	Kind Kind
	// AMD lists the packages in AMD's apt repository, and is set only for ROCm's own software. Debian
	// lists those of Debian and Ubuntu, and is empty where they have none.
	AMD, Debian []string
}

// entry is a row of the table. Each field but the name is a list, separated by spaces.
type entry struct {
	name, amd, debian string
	// A header that ends in a slash stands for all that are in that folder.
	headers, cmake, pkgConfig, libraries, programs string
}

// Find returns the software that provides what the query asks for.
func Find(q Query) (Provider, bool) {
	if q.CMakeVersion != "" {
		return findCMake(q.CMakeVersion)
	}
	for kind, entries := range table {
		if i := slices.IndexFunc(entries, q.matches); i >= 0 {
			e := entries[i]
			return Provider{Name: e.name, Kind: Kind(kind), AMD: list(e.amd), Debian: list(e.debian)}, true
		}
	}
	return Provider{}, false
}

func (q Query) matches(e entry) bool {
	folder, _, nested := strings.Cut(q.Header, "/")
	return has(e.headers, q.Header) || nested && has(e.headers, folder+"/") ||
		has(strings.ToLower(e.cmake), strings.ToLower(q.CMakePackage)) ||
		has(e.pkgConfig, q.PkgConfig) || has(e.libraries, q.Library) || has(e.programs, path.Base(q.Program))
}

func has(words, word string) bool { return slices.Contains(list(words), word) }

func list(words string) []string { return slices.Collect(strings.FieldsSeq(words)) }
