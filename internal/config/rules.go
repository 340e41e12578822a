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

// Compile checks the rule, and returns what it matches and the cause that this shows.
func (c Rule) Compile() (*regexp.Regexp, results.Cause, error) {
	pattern, err := c.pattern()
	if err != nil {
		return nil, "", err
	}
	if c.Cause.Value == "" {
		return nil, "", c.At.Errorf("the rule needs a cause, such as network or compile-error")
	}
	cause, err := ParseCause(c.Cause)
	return pattern, cause, err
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
