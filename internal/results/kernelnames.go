package results

import (
	"regexp"
	"strings"
)

// releaseNamespace matches the inline namespaces in which rocPRIM, rocThrust and hipCUB put their
// version, such as ROCPRIM_400200_NS.
var releaseNamespace = regexp.MustCompile(`\b(ROCPRIM|THRUST|HIPCUB)_\d\w*_NS::`)

// StableName returns a kernel's name in a form that it keeps from one ROCm release to the next.
func StableName(name string) string {
	if !strings.Contains(name, "_NS::") {
		return name
	}
	return releaseNamespace.ReplaceAllString(name, "")
}
