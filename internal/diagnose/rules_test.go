package diagnose

import (
	"slices"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func TestEachRuleMatchesItsLineAndSparesTheOther(t *testing.T) {
	m := takeMatchers(nil)
	ruleFor := func(r *rule, text string) *rule {
		if r.speaker == compilers {
			return m.meaningOf([]byte(text)).compilerRule
		}
		return m.meaningOf([]byte(text)).rule
	}
	ids := map[string]bool{"": true}
	for i := range rules {
		r := &rules[i]
		if ids[r.id] || r.why == "" || r.spares == "" {
			t.Errorf("the rule for %q lacks an id of its own, a reason or an example", r.matches)
		}
		ids[r.id] = true
		if got := ruleFor(r, r.matches); got != r {
			t.Errorf("%s: %q has the rule %+v", r.id, r.matches, got)
		}
		if ruleFor(r, r.spares) == r {
			t.Errorf("%s also matches %q", r.id, r.spares)
		}
	}
}

func TestEachHintIsGivenForItsExample(t *testing.T) {
	for _, h := range slices.Concat(infrastructureHints, libraryHints, setupHints, codeHints) {
		start, _, _ := strings.Cut(h.text, "${")
		if got := first(h.example, options{}); !strings.HasPrefix(got.Hint, start) || strings.Contains(got.Hint, "${") {
			t.Errorf("%s\nis %s with the hint %q", h.example, got.Cause, got.Hint)
		}
	}
}

func TestAHintNamesTheFixOrIsLeftOut(t *testing.T) {
	for _, log := range []string{"a.hip:1:1: error: expected expression", "a.o: undefined reference to `f()'", "[  FAILED  ] Sum.Small", "the table is too long"} {
		if got := first(log, options{}); got.Hint != "" {
			t.Errorf("%s has the hint %q", log, got.Hint)
		}
	}
	if got := first("curl: (35) SSL connect error", options{}); got.Hint != hintOfCause[results.Network] {
		t.Errorf("a broken handshake has the hint %q", got.Hint)
	}
}
