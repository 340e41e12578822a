package diagnose

import (
	"strings"
	"testing"
)

func TestACMakeThatIsTooOld(t *testing.T) {
	const at = "CMake Error at CMakeLists.txt:1 (command):\n  "
	for log, want := range map[string]struct{ version, hint string }{
		at + "CMake 3.25.2 or higher is required.  You are running version 3.22.1": {"3.25.2", "`kitware-cmake3`"},
		at + "CMake 4.1 or higher is required.  You are running version 3.22.1":    {"4.1", "`kitware-cmake4`"},
		at + "CMake 99.0 or higher is required.  You are running version 3.22.1":   {"99.0", "`setup`"},
		at + `Unknown CMake command "block".`:                                      {"3.25", "`kitware-cmake3`"},
		at + `Policy "CMP0135" is not known to this version of CMake.`:             {"3.31", "`kitware-cmake3`"},
		at + `Policy "CMP0181" is not known to this version of CMake.`:             {"4.0", "`kitware-cmake4`"},

		at + "An attempt was made to set the policy version of CMake to \"3.27\" which is\n  greater than this version of CMake.": {"3.27", "`kitware-cmake3`"},
		`CMake Error: Could not read presets from /src: Unrecognized "version" field`:                                             {"3.31", "`kitware-cmake3`"},

		at + `Unknown CMake command "blocks".`:                             {},
		at + "Compatibility with CMake < 3.5 has been removed from CMake.": {},
	} {
		if got := first(log+"\n", options{}); got.Missing.CMakeVersion != want.version || !strings.Contains(got.Hint, want.hint) {
			t.Errorf("%s: got the version %q and the hint %q, want %+v", log, got.Missing.CMakeVersion, got.Hint, want)
		}
	}
}
