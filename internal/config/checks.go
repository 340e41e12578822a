package config

import (
	"fmt"
	"regexp"
)

var releaseNumber = regexp.MustCompile(`^[1-9][0-9]{0,2}(\.(0|[1-9][0-9]{0,2})){0,2}$`)

// CheckRelease refuses a value of a key or a flag that is neither empty nor a ROCm release, such as 5.7.
func CheckRelease(key, value string) error {
	if value != "" && !releaseNumber.MatchString(value) {
		return fmt.Errorf("%s is one ROCm release, such as 5.7 or 6.2.4, not %.80q", key, value)
	}
	return nil
}
