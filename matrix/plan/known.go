package plan

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

func (m *matrix) knownFailures(entries list[tolerance], own, selected []*cell) ([]Known, error) {
	if err := entries.atMost(maxRules, "known"); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	cells := slices.DeleteFunc(slices.Concat(own, selected), func(c *cell) bool {
		repeated := seen[c.id]
		seen[c.id] = true
		return repeated
	})
	var known []Known
	for _, e := range entries.items {
		var k Known
		var s selector
		var words []string
		for _, c := range e.entries {
			if err := m.describe(&k, &s, c); err != nil {
				return nil, err
			}
			if c.key.value != "reason" && len(c.value.items) > 0 {
				words = append(words, c.key.value+": "+strings.TrimSpace(strings.Join(valuesOf(c.value.items), " or ")))
			}
		}
		if s.empty() && k.Cause == "" && k.Match == "" {
			return nil, e.at.errorf("this entry of known would tolerate every failure; give it a cause, a match, rocm, gfx or an axis")
		}
		k.Entry = fmt.Sprintf("%s (%s)", strings.Join(words, ", "), place{filepath.Base(e.at.source), e.at.line})
		k.Cells = idsOf(s.pick(cells))
		known = append(known, k)
	}
	return known, nil
}

// describe reads one key of a known entry. A release or a target need not be in the file's matrix,
// since a flag can bring it in; the value of a further axis must.
func (m *matrix) describe(k *Known, s *selector, c condition) error {
	details := []string{"cause", "match", "reason"}
	if err := checkKey(c.key, m.keys, details...); err != nil {
		return err
	}
	if !slices.Contains(details, c.key.value) {
		if err := m.narrow(s, c); err != nil {
			return err
		}
		if key := find(m.keys, c.key.value); key != nil {
			return checkValues("known", c.key, find(s.axes, key.name).values, key.values)
		}
		return nil
	}
	t, err := oneText(c)
	if err != nil || strings.TrimSpace(t.value) == "" {
		return err
	}
	switch c.key.value {
	case "reason":
		k.Reason = strings.TrimSpace(t.value)
	case "match":
		k.Match, err = oneLine("match", t)
	case "cause":
		if k.Cause, err = parseCause(t); err == nil && !k.Cause.Status().Red() {
			return t.at.errorf("cause %q cannot be tolerated: it is the infrastructure's fault, and says nothing about the code", t.value)
		}
	}
	return err
}

func parseCause(t text) (results.Cause, error) {
	var valid []string
	for _, cause := range results.Causes() {
		if strings.EqualFold(t.value, string(cause)) {
			return cause, nil
		}
		valid = append(valid, string(cause))
	}
	return "", t.unknown("cause", valid)
}

// oneLine drops the line end that YAML adds to a block of text.
func oneLine(key string, t text) (string, error) {
	line := strings.TrimRight(t.value, "\n")
	if strings.Contains(line, "\n") {
		return "", t.at.errorf("%s has several lines, but is compared with one at a time", key)
	}
	return line, nil
}

func logRules(configs list[ruleConfig]) ([]Rule, error) {
	if err := configs.atMost(maxRules, "rules"); err != nil {
		return nil, err
	}
	var rules []Rule
	for _, c := range configs.items {
		pattern, err := c.pattern()
		if err != nil {
			return nil, err
		}
		if c.Cause.value == "" {
			return nil, c.at.errorf("the rule needs a cause, such as network or compile-error")
		}
		cause, err := parseCause(c.Cause)
		if err != nil {
			return nil, err
		}
		rules = append(rules, Rule{Pattern: pattern, Cause: cause, Reason: strings.TrimSpace(c.Reason.value)})
	}
	return rules, nil
}

func (c ruleConfig) pattern() (*regexp.Regexp, error) {
	if (c.Match.value == "") == (c.Regex.value == "") {
		return nil, c.at.errorf("a rule needs either match or regex")
	}
	key, typed := "regex", c.Regex
	if c.Match.value != "" {
		key, typed = "match", text{regexp.QuoteMeta(c.Match.value), c.Match.at}
	}
	expression, err := oneLine(key, typed)
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, typed.at.errorf("%s %q: %v", key, expression, err)
	}
	if pattern.MatchString("") {
		return nil, typed.at.errorf("%s %q matches even an empty line, so it would match every log", key, expression)
	}
	return pattern, nil
}
