package patternset

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithPackageRegexp(t *testing.T) {
	patterns := []string{`^a+b$`, `\bab\b`, `(?i)A.*C`, `\d{2,3}: `, `b|c$`, `[^a]b\B`, `^$`, `é+c`, `(?i)É.b`, `x.{13}y`}
	m := MustCompile(patterns...).NewMatcher()
	var expressions []*regexp.Regexp
	for _, pattern := range patterns {
		expressions = append(expressions, regexp.MustCompile(pattern))
	}
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.StringOf(rapid.RuneFrom([]rune("abcA1: xyé"))).Draw(t, "line")
		matches := m.Match([]byte(line))
		for i, expression := range expressions {
			got, want := slices.ContainsFunc(matches, func(m Match) bool { return m.Pattern == i }), expression.MatchString(line)
			if got != want && (want || !strings.Contains(line, "é")) {
				t.Fatalf("%s: got %t, want %t", expression, got, want)
			}
		}
	})
}

func TestAMatcherThatForgetsItsStatesStillMatches(t *testing.T) {
	m := MustCompile(`1[01]{15}x`).NewMatcher()
	var line []byte
	for random := uint32(1); len(line) < 4*maxStates; {
		random = random*1664525 + 1013904223
		line = append(line, '0'+byte(random>>31))
	}
	line = append(line, "1000000000000000x"...)
	if got := m.Match(line); len(got) != 1 || got[0].End != len(line) {
		t.Errorf("got %v, want a match that ends at %d", got, len(line))
	}
}

func TestIndentationAndPrefix(t *testing.T) {
	if got := MustCompile(`^a`, `(?m)^a`, `(?m)^  a`).NewMatcher().Match([]byte("  a")); !slices.Equal(got, []Match{{1, 3}, {2, 3}}) {
		t.Errorf("got %v", got)
	}
	m := MustCompile(`\A\d+(?:: |$)`, `\A\d`).NewMatcher()
	for line, want := range map[string]int{"12: a": 4, "12": 2, "12a": 1, "a12: ": 0, "": 0} {
		if got := m.Prefix([]byte(line)); got != want {
			t.Errorf("%q: got %d, want %d", line, got, want)
		}
	}
}
