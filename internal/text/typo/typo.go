// Package typo finds what a mistyped word was meant to be.
package typo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Comparing costs the product of two lengths, so only this many bytes of a word count.
const longestWord = 128

// Nearest returns the valid word that takes the fewest edits to reach, whatever the case. A tie goes
// to the longest shared prefix, and then to the first. It is empty only if valid is.
func Nearest(word string, valid []string) string {
	word = fold(word)
	best, bestEdits, bestPrefix := "", math.MaxInt, 0
	for _, candidate := range valid {
		folded := fold(candidate)
		edits, prefix := levenshtein.ComputeDistance(word, folded), sharedPrefix(word, folded)
		if edits < bestEdits || edits == bestEdits && prefix > bestPrefix {
			best, bestEdits, bestPrefix = candidate, edits, prefix
		}
	}
	return best
}

func fold(word string) string {
	return strings.ToLower(word[:min(len(word), longestWord)])
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// Suggestion ends a message about a word that is not one of valid. It is `; did you mean "x"?` if
// one of them is close, and otherwise empty.
func Suggestion(word string, valid []string) string {
	near := slices.DeleteFunc(slices.Clone(valid), func(candidate string) bool { return !isClose(fold(word), fold(candidate)) })
	if len(near) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", Nearest(word, near))
}

// Choices is Suggestion, but names the valid words where none is close and they are few.
func Choices(word string, valid []string) string {
	const few = 12
	suggestion := Suggestion(word, valid)
	if suggestion == "" && len(valid) > 0 && len(valid) <= few {
		return "; choose from " + strings.Join(valid, ", ")
	}
	return suggestion
}

// isClose allows one wrong letter in three, two swapped letters, or a missing or extra ending.
func isClose(a, b string) bool {
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	if shorter > 0 && sharedPrefix(a, b) == shorter && (shorter >= 4 || longer-shorter <= 2) {
		return true
	}
	edits := levenshtein.ComputeDistance(a, b)
	return shorter > 0 && (edits <= longer/3 || edits == 2 && len(a) == len(b) && sorted(a) == sorted(b))
}

func sorted(word string) string { return string(slices.Sorted(slices.Values([]byte(word)))) }
