package diagnose

import "regexp"

// tooOldCMake lists the errors of a CMake that is older than a project or a library needs. The version
// that would do is the pattern's group, or else the one given.
var tooOldCMake = []struct {
	pattern *regexp.Regexp
	version string
}{
	{regexp.MustCompile(`CMake (\d+\.\d+(?:\.\d+)?)\S* or higher is required`), ""},
	{regexp.MustCompile(`set the policy version of CMake to "(\d+\.\d+(?:\.\d+)?)\S*" which is greater`), ""},
	// hipBLASLt's own CMake package uses block() without asking for a version.
	{regexp.MustCompile(`Unknown CMake command "(?:block|cmake_path|cmake_language)"`), "3.25"},
	// CMP0180 is the last policy of CMake 3, and 10 its last version of presets.
	{regexp.MustCompile(`Policy "CMP0(?:0\d\d|1[0-7]\d|180)" is not known|Could not read presets .*Unrecognized "version" field`), "3.31"},
	{regexp.MustCompile(`Policy "CMP0(?:1[89]\d|2\d\d)" is not known`), "4.0"},
}

// neededCMake returns the version of CMake that an error asks for. It is empty for any other error.
func neededCMake(evidence string) string {
	for _, known := range tooOldCMake {
		if match := known.pattern.FindStringSubmatch(evidence); len(match) > 1 {
			return match[1]
		} else if match != nil {
			return known.version
		}
	}
	return ""
}
