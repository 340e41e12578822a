package config

import (
	"fmt"
	"regexp"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Checks is the value of checks: a severity for each check that it names.
type Checks struct{ Table[Text] }

var severityWords = []string{string(results.SeverityFail), string(results.SeverityWarn), string(results.SeverityOff)}

func checkNames() []string {
	var names []string
	for _, check := range results.Checks() {
		names = append(names, string(check))
	}
	return names
}

// Severities validates the entries. It returns nil if there are none.
func (c Checks) Severities() (results.Severities, error) {
	var severities results.Severities
	for _, entry := range c.Entries {
		name, err := entry.Key.OneOf("check", checkNames())
		if err != nil || entry.Key.Value == "" {
			return nil, entry.Key.Unknown("check", checkNames())
		}
		if entry.Value.Value == "" {
			return nil, entry.Key.At.Errorf("the check %s needs a value: fail, warn or off", name)
		}
		severity, err := entry.Value.OneOf("the check "+name, severityWords)
		if err != nil {
			return nil, err
		}
		if severities == nil {
			severities = results.Severities{}
		}
		severities[results.Check(name)] = results.Severity(severity)
	}
	return severities, nil
}

var releaseNumber = regexp.MustCompile(`^[1-9][0-9]{0,2}(\.(0|[1-9][0-9]{0,2})){0,2}$`)

// CheckRelease refuses a value of a key or a flag that is neither empty nor a ROCm release, such as 5.7.
func CheckRelease(key, value string) error {
	if value != "" && !releaseNumber.MatchString(value) {
		return fmt.Errorf("%s is one ROCm release, such as 5.7 or 6.2.4, not %.80q", key, value)
	}
	return nil
}
