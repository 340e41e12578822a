package diagnose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/internal/rocm/libraries"
)

// missing captures, by the name of the group, what a tool says that it did not find.
var missing = regexp.MustCompile(`error: '(?P<header>[^']+)' file not found|fatal error: (?P<header>\S+): No such file|` +
	`provided by "(?P<cmake>[^"]+)"|Could NOT find (?P<cmake>[\w-]+)|(?:cannot find|unable to find library) -l(?P<library>[\w+.-]+)|` +
	`(?:No package|Package|Dependency) ['"]?(?P<pkg>[\w+.-]+)['"]?(?:, required by \S+)? (?:found|was not found in the pkg-config|not found)|packages were not found: - (?P<pkg>[\w+.-]+)|` +
	`(?P<program>[^\s:]+): (?:[cC]ommand )?not found$|^(?:\S*make(?:\[\d+\])?|\S*env): ['‘]?(?P<program>[^\s:'’]+)['’]?: No such file|` +
	`FileNotFoundError: .*directory: '(?P<program>[\w+-]+)'$|Program '(?P<program>[^']+)' not found|build program corresponding to "(?P<program>Ninja)"|` +
	`The CMAKE_\w+_COMPILER: (?P<program>\S+) is not a full path|No CMAKE_(?P<program>C|CXX|Fortran)_COMPILER could be found`)

// programFor gives the usual program for CMake's name of a generator or a language.
var programFor = map[string]string{"Ninja": "ninja", "C": "gcc", "CXX": "g++", "Fortran": "gfortran"}

var missingVariable = regexp.MustCompile(`([[:alnum:]]+)_(?:INCLUDE_DIR|LIBRAR|LIB\b|DIR\b|FOUND\b)`)

func missingIn(f *candidate) (m libraries.Query) {
	if f.is(results.ConfigureError) {
		if m.CMakeVersion = neededCMake(f.evidence); m.CMakeVersion != "" {
			return m
		}
	}
	if f.refusal || strings.Contains(f.evidence, "unsuitable version") || !f.is(results.CompileError, results.LinkError, results.ConfigureError) || !containsAny(f.evidence, "found", "find", "No such") {
		return m
	}
	groups := missing.FindStringSubmatch(f.evidence)
	if i := slices.IndexFunc(groups[min(1, len(groups)):], func(g string) bool { return g != "" }); i >= 0 {
		fields := map[string]*string{"header": &m.Header, "cmake": &m.CMakePackage, "pkg": &m.PkgConfig, "library": &m.Library, "program": &m.Program}
		*fields[missing.SubexpNames()[i+1]] = groups[i+1]
	}
	m.Program = cmp.Or(programFor[m.Program], m.Program)
	// A project's own Find module may go by another name than the package that its variables are for.
	if _, known := libraries.Find(m); !known && m.CMakePackage != "" {
		for _, variable := range missingVariable.FindAllStringSubmatch(f.evidence, -1) {
			if _, known := libraries.Find(libraries.Query{CMakePackage: variable[1]}); known {
				return libraries.Query{CMakePackage: variable[1]}
			}
		}
	}
	return m
}

// hintForPackage names the package that provides what is missing, if the table of libraries knows it.
func hintForPackage(m libraries.Query) string {
	if m == (libraries.Query{}) {
		return ""
	}
	provider, known := libraries.Find(m)
	quoted := func(packages []string) string { return "`" + strings.Join(packages, "` and `") + "`" }
	switch {
	case !known:
		return ""
	case m.CMakeVersion != "":
		return "The build needs a newer CMake. Add " + quoted(provider.Debian) + " to `packages`, which installs " + provider.Name + "."
	case provider.Kind != libraries.ROCmLibrary:
		return "The build does not find " + provider.Name + ". Add " + quoted(provider.Debian) + " to `packages`."
	case len(provider.Debian) == 0:
		return "The build does not find " + provider.Name + ". Add AMD's " + quoted(provider.AMD) + " to `packages`."
	}
	return "The build does not find " + provider.Name + ". Add " + quoted(provider.AMD) + " to `packages`, or with Debian's ROCm " + quoted(provider.Debian) + "."
}

// hintForUnknownPackage is for something missing that the table of libraries does not know. It is
// empty where that may be the project's own, such as a generated header or a program that it builds.
func hintForUnknownPackage(m libraries.Query, c *candidate) string {
	const remedy = " Add the package that provides it to `packages`, or install it in `setup`."
	switch {
	case m.Header != "" && strings.Contains(c.detail, "<"+m.Header+">"):
		return "The compiler does not find `" + m.Header + "`. If it is the project's own, add its folder with -I. Otherwise add its package to `packages`, or install it in `setup`."
	case m.CMakePackage != "":
		return "CMake does not find " + m.CMakePackage + "." + remedy + " If it is installed, add its folder to CMAKE_PREFIX_PATH."
	case m.PkgConfig != "":
		return "pkg-config does not find " + m.PkgConfig + "." + remedy
	case m.Program != "" && (path.Base(m.Program) == m.Program || hasAnyPrefix(m.Program, "/usr/", "/opt/")):
		return "The build does not find the program `" + m.Program + "`." + remedy
	}
	return ""
}
