// Package typo finds what a mistyped word was meant to be.
package typo

import (
	"math"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Comparing costs the product of two lengths, so only this many bytes of a word count.
const longestWord = 128

// Nearest returns the valid word that takes the fewest edits to reach, whatever the case. Of equals
// it takes the one that starts most like word, then the first. It is empty only if valid is.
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
