package config

import (
	"regexp"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// ParseCause reads the name of a cause, in any case.
func ParseCause(t Text) (results.Cause, error) {
	var valid []string
	for _, cause := range results.Causes() {
		if strings.EqualFold(t.Value, string(cause)) {
			return cause, nil
		}
		valid = append(valid, string(cause))
	}
	return "", t.Unknown("cause", valid)
}

// OneLine drops the line end that YAML adds to a block of text.
func OneLine(key string, t Text) (string, error) {
	line := strings.TrimRight(t.Value, "\n")
	if strings.Contains(line, "\n") {
		return "", t.At.Errorf("%s has several lines, but is compared with one at a time", key)
	}
	return line, nil
}

// LogRule is a user's own rule for telling a failure's cause from its log. It outranks the built-in rules.
type LogRule struct {
	Pattern *regexp.Regexp
	Cause   results.Cause
	// Reason becomes the failure's hint.
	Reason string
}

// LogRules checks and returns the value of rules.
func (c *File) LogRules() ([]LogRule, error) {
	if err := c.Rules.AtMost(MaxRules, "rules"); err != nil {
		return nil, err
	}
	var rules []LogRule
	for _, typed := range c.Rules.Items {
		rule := LogRule{Reason: strings.TrimSpace(typed.Reason.Value)}
		var err error
		if rule.Pattern, err = typed.pattern(); err != nil {
			return nil, err
		}
		if typed.Cause.Value == "" {
			return nil, typed.At.Errorf("the rule needs a cause, such as network or compile-error")
		}
		if rule.Cause, err = ParseCause(typed.Cause); err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (c Rule) pattern() (*regexp.Regexp, error) {
	if (c.Match.Value == "") == (c.Regex.Value == "") {
		return nil, c.At.Errorf("a rule needs either match or regex")
	}
	key, typed := "regex", c.Regex
	if c.Match.Value != "" {
		key, typed = "match", Text{regexp.QuoteMeta(c.Match.Value), c.Match.At}
	}
	expression, err := OneLine(key, typed)
	if err != nil {
		return nil, err
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, typed.At.Errorf("%s %q: %v", key, expression, err)
	}
	if pattern.MatchString("") {
		return nil, typed.At.Errorf("%s %q matches even an empty line, so it would match every log", key, expression)
	}
	return pattern, nil
}
