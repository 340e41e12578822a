package capture

import (
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
)

func hasPrefix(word string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// sourceLanguage returns c, c++ or hip for a file that can be saved preprocessed, and otherwise "".
func sourceLanguage(a cmdline.Argument) string {
	if language := strings.TrimSuffix(a.Language, "-header"); slices.Contains([]string{"c", "c++", "hip"}, language) {
		return language
	}
	return ""
}

// isDropped is true for the options that a reproducer never needs: it names its own outputs and
// languages, and its preprocessed source holds what a precompiled header would.
func isDropped(a cmdline.Argument) bool {
	return a.Kind == cmdline.OutputOption || a.Kind == cmdline.LanguageOption ||
		slices.ContainsFunc(a.Words, func(word string) bool {
			return word == "-include-pch" || word == "-emit-pch" || word == "-Winvalid-pch"
		})
}
