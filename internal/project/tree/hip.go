package tree

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxIncludeDepth is how far IsHIP follows a source's own headers.
const maxIncludeDepth = 2

var (
	sourceExtensions = []string{".hip", ".cu", ".cpp", ".cc", ".cxx", ".C", ".c"}
	headerExtensions = []string{".h", ".hpp", ".hh", ".hxx", ".cuh"}

	hipHeader = regexp.MustCompile(`^(hip/hip_|(hipcub|rocprim|hipblas|rocblas|hipfft|rocfft|hiprand|rocrand|hipsparse|rocsparse|rocwmma)[/.])`)
	directive = regexp.MustCompile(`^#\s*(\w+)\s*[<"]?([^\s>"]*)`)
	// notCode matches comments and string literals, in which programs keep kernels for run time.
	notCode  = regexp.MustCompile(`(?s)R"\w*\(.*?\)\w*"|"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/`)
	wordPart = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// IsSource reports whether name is that of a file that a C, C++ or HIP compiler takes.
func IsSource(name string) bool { return slices.Contains(sourceExtensions, path.Ext(name)) }

// IsHIP reports whether a source needs HIP whatever its macros say: by its name, or because it
// includes one of ROCm's headers outside any #if.
func (t *Tree) IsHIP(name string) bool {
	if !IsSource(name) || !t.HasFile(name) {
		return false
	}
	return path.Ext(name) == ".hip" || strings.Contains(path.Base(name), ".hip.") || t.includesHIP(name, 0)
}

func (t *Tree) includesHIP(name string, depth int) bool {
	if found, known := t.hip[name]; known || depth > maxIncludeDepth {
		return found
	}
	found := slices.ContainsFunc(unconditionalIncludes(t.Read(name)), func(header string) bool {
		return hipHeader.MatchString(header) || t.includesHIP(path.Join(path.Dir(name), header), depth+1)
	})
	t.hip[name] = found
	return found
}

func unconditionalIncludes(code string) []string {
	var headers []string
	depth, guard := 0, ""
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") {
			continue
		}
		m := directive.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		switch word, operand := m[1], m[2]; {
		case strings.HasPrefix(word, "if"):
			depth++
		case word == "endif", word == "define" && operand == guard && depth == 1:
			// An include guard is no condition.
			depth = max(depth-1, 0)
		case word == "include" && depth == 0:
			headers = append(headers, operand)
		}
		if guard = ""; m[1] == "ifndef" {
			guard = m[2]
		}
	}
	return headers
}

// DeviceSource returns a file under dir with device code that is meant to be compiled ahead of
// time, or nothing. A file that needs HIP comes before one that may be for CUDA alone.
func (t *Tree) DeviceSource(dir string) string {
	files := t.Walk(dir)
	if i := slices.IndexFunc(files, func(name string) bool { return path.Ext(name) == ".hip" }); i >= 0 {
		return files[i]
	}
	other := ""
	for _, name := range files {
		if !IsSource(name) && !slices.Contains(headerExtensions, path.Ext(name)) {
			continue
		}
		code := t.Read(name)
		switch {
		case !strings.Contains(code, "__global__") || !strings.Contains(notCode.ReplaceAllString(code, ""), "__global__"):
		case strings.Contains(code, "hip/hip_") || t.IsHIP(name):
			return name
		case other == "":
			other = name
		}
	}
	return other
}

// Words splits the name of an option, a variable or a folder into its words, in lower case.
func Words(name string) []string { return wordPart.FindAllString(strings.ToLower(name), -1) }

// HasWord reports whether one of a name's Words is among words.
func HasWord(name string, words ...string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return slices.Contains(words, word) })
}

// NamesHIP reports whether a name or a value speaks of HIP, ROCm or AMD's GPUs.
func NamesHIP(name string) bool {
	return HasWord(name, "hip", "rocm", "amd", "amdgpu", "hipcc", "hipblas", "usehip", "userocm")
}
