package tree

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxIncludeDepth is how far IsHIP follows a source's own headers.
	maxIncludeDepth = 2
	maxConditionals = 100
)

var (
	sourceExtensions = []string{".hip", ".cu", ".cpp", ".cc", ".cxx", ".C", ".c"}
	headerExtensions = []string{".h", ".hpp", ".hh", ".hxx", ".cuh"}

	hipHeader = regexp.MustCompile(`^(hip/hip_|(hipcub|rocprim|hipblas|rocblas|hipfft|rocfft|hiprand|rocrand|hipsparse|rocsparse|rocwmma)[/.])`)
	directive = regexp.MustCompile(`^#\s*(\w+)\s*[<"]?([^\s>"]*)`)
	forNVIDIA = regexp.MustCompile(`^#\s*(ifdef|if\s+defined)[\s(]*__(NVCC|CUDACC)__[\s)]*$`)
	// notCode matches comments and string literals, where __global__ may be the text of a kernel for hipRTC.
	notCode  = regexp.MustCompile(`(?s)R"\w*\(.*?\)\w*"|"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/`)
	wordPart = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// IsSource reports whether name is that of a file that a C, C++ or HIP compiler takes.
func IsSource(name string) bool { return slices.Contains(sourceExtensions, path.Ext(name)) }

// IsHIP reports whether a source always needs HIP: its name says so, or it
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
	headers := unconditionalIncludes(t.Read(name))
	found := slices.ContainsFunc(headers, hipHeader.MatchString) || slices.ContainsFunc(headers, func(header string) bool {
		return t.includesHIP(t.header(path.Dir(name), header), depth+1)
	})
	t.hip[name] = found
	return found
}

// header looks for an included file where projects usually keep them, since the include path is not known.
func (t *Tree) header(dir, name string) string {
	if path.Ext(name) == "" {
		return ""
	}
	for _, folder := range []string{".", "include", "../include", ".."} {
		if found := path.Join(dir, folder, name); t.HasFile(found) {
			return found
		}
	}
	return ""
}

// unconditionalIncludes returns the headers that a file includes for any compiler but NVIDIA's.
func unconditionalIncludes(code string) []string {
	var headers []string
	// open holds, for each enclosing #if, whether its current branch is sure to be taken, and whether its #else is.
	type branch struct{ sure, otherwise bool }
	var open []branch
	guard := ""
	for line := range strings.Lines(code) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") || len(open) > maxConditionals {
			continue
		}
		m := directive.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		switch word, operand, last := m[1], m[2], len(open)-1; {
		case strings.HasPrefix(word, "if"):
			open = append(open, branch{otherwise: forNVIDIA.MatchString(line)})
		case word == "include" && !slices.ContainsFunc(open, func(b branch) bool { return !b.sure }):
			headers = append(headers, operand)
		case last < 0:
		case word == "define" && operand == guard:
			// An include guard is always true the first time.
			open[last].sure = true
		case word == "else" || word == "elif":
			open[last] = branch{sure: word == "else" && open[last].otherwise}
		case word == "endif":
			open = open[:last]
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

// NamesHIP reports whether a name or a value mentions HIP, ROCm or AMD's GPUs.
func NamesHIP(name string) bool {
	return HasWord(name, "hip", "rocm", "amd", "amdgpu", "hipcc", "hipblas", "usehip", "userocm")
}
