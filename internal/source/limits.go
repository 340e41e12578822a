package source

import (
	"fmt"
	"path"
	"strings"
)

// limits bound a source. They are variables only so that tests can lower them.
var limits = struct {
	files, depth int
	bytes        int64
}{files: 500_000, depth: 100, bytes: 20 << 30}

const leaveOut = "leave out what the build does not need, with .gitignore or `ignore`"

// tooManyFiles takes the median of the sorted names. If one folder holds most of the files, the median
// is in it, so the message points at the right place.
func tooManyFiles(middle string) error {
	return InputError(fmt.Sprintf("there are more than %d files, such as those in %q: %s", limits.files, path.Dir(middle), leaveOut))
}

func tooLarge(largest *entry) error {
	return InputError(fmt.Sprintf("the files take more than %d GiB, and the largest is %q, with %d MiB: %s",
		limits.bytes>>30, largest.name, largest.stamp.Size>>20, leaveOut))
}

func tooDeep(name string) error {
	return InputError(fmt.Sprintf("folders are more than %d deep under %q: %s", limits.depth, strings.Join(strings.Split(name, "/")[:3], "/"), leaveOut))
}

// depth counts the folders above a name.
func depth(name string) int { return strings.Count(name, "/") }
