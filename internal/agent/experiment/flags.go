package experiment

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

// librariesByPrefix gives the library that defines the symbols with a prefix. A longer prefix comes first.
var librariesByPrefix = [...]struct{ prefix, library string }{
	{"hiprtc", "hiprtc"}, {"hipblasLt", "hipblaslt"}, {"hipblas", "hipblas"}, {"hipfft", "hipfft"}, {"hiprand", "hiprand"},
	{"hipsparse", "hipsparse"}, {"hipsolver", "hipsolver"}, {"rocblas_", "rocblas"}, {"rocfft_", "rocfft"}, {"rocrand_", "rocrand"},
	{"rocsparse_", "rocsparse"}, {"rocsolver_", "rocsolver"}, {"roctx", "roctx64"}, {"hsa_", "hsa-runtime64"},
	{"hip", "amdhip64"}, {"__hipRegister", "amdhip64"}, {"__hipP", "amdhip64"},
	{"std::", "stdc++"}, {"operator new", "stdc++"}, {"__gxx_personality", "stdc++"},
}

// cures lists the flags that may cure a command's errors, the likeliest first.
func cures(c *job.Command, line *cmdline.Command) [][]string {
	var list [][]string
	add := func(flags ...string) { list = append(list, flags) }
	if libraries := missingLibraries(c.Output, line); len(libraries) > 0 {
		add(libraries...)
	}
	if len(line.Sources) != 1 {
		return list
	}
	source := line.Sources[0]
	if !source.Device && !line.HostOnly && strings.Contains(filepath.Base(c.Args[0]), "clang") && looksLikeHIP(c.Output) {
		add("-x", "hip")
	}
	if warning := onlyWarning(c.Output); warning != "" {
		add("-Wno-error=" + warning)
	} else if standard := newerStandard(line.Value("-std"), c.Output); standard != "" && source.Language != "c" && isFromFrontend(c.Output) {
		add("-std=" + standard)
	}
	if isFromBackend(c.Output) && !optimizes(line) {
		add("-O1")
	}
	return list
}

// flagsForLines returns the flags with which the backend says where its errors are, or nil if the command has none.
func flagsForLines(c *job.Command, line *cmdline.Command) []string {
	forGPU := slices.ContainsFunc(line.Sources, func(s cmdline.Source) bool { return s.Device }) || containsAny(c.Output, "amdgcn-link", "linker-wrapper")
	if !forGPU || !isFromBackend(c.Output) {
		return nil
	}
	// The remark that follows each function's code gives the function's name.
	flags := []string{"-gline-tables-only", "-Rpass-analysis=kernel-resource-usage", "-fno-caret-diagnostics", "-fno-color-diagnostics"}
	if strings.Contains(c.Output, "linker-wrapper") && len(line.Inputs) == 0 && !line.Has("-fgpu-rdc") {
		// The new driver makes code in the linker, which has lost the lines of inline assembly.
		flags = append(flags, "--no-offload-new-driver")
	}
	return flags
}

// isFromBackend reports whether an error has no position, and comes from the GPU's code generator or its linker.
func isFromBackend(output string) bool {
	for text := range strings.Lines(output) {
		if hasAnyPrefix(text, "error: ", "lld: error: ", "<unknown>:0:0: error: ", "<inline asm>:") ||
			strings.Contains(text, "lld: error: ") && containsAny(output, "amdgcn-link", "linker-wrapper") {
			return true
		}
	}
	return false
}

// isFromFrontend reports whether the first error has a position, and is not a missing header.
func isFromFrontend(output string) bool {
	before, _, found := strings.Cut(output, ": error: ")
	return found && before != "" && before[len(before)-1] >= '0' && before[len(before)-1] <= '9'
}

func looksLikeHIP(output string) bool {
	return containsAny(output, "CUDA gpu architecture", "CUDA installation", "libdevice", "threadIdx", "blockIdx", "blockDim",
		"__global__", "__device__", "__shared__", "__syncthreads", "hipLaunchKernelGGL", "<<<", "rocprim")
}

// onlyWarning returns the name of the warning that every error is, or "".
func onlyWarning(output string) string {
	only := ""
	for text := range strings.Lines(output) {
		if !strings.Contains(text, " error: ") || strings.Contains(text, "too many errors") {
			continue
		}
		text, bracketed := strings.CutSuffix(strings.TrimSpace(text), "]")
		start := strings.LastIndex(text, " [-W")
		if !bracketed || start < 0 {
			return ""
		}
		name := text[start+len(" [-W"):]
		name = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "error,-W"), "error="), "=")
		if only != "" && name != only {
			return ""
		}
		only = name
	}
	return only
}

// newerStandard returns the C++ standard to try in place of a command's, or "". Most compilers that
// are given none use C++17, and the others' errors name it.
func newerStandard(current, output string) string {
	dialect, year, _ := strings.Cut(current, "++")
	if dialect == "" {
		dialect = "c"
	}
	switch {
	case slices.Contains([]string{"98", "03", "0x", "11", "1y", "14"}, year), current == "" && containsAny(output, "C++14", "C++17", "namespace 'std'"):
		return dialect + "++17"
	case (year == "17" || current == "") && containsAny(output, "C++20", "c++20", "'concept'", "'requires'", "'span'", "'consteval'"):
		return dialect + "++20"
	}
	return ""
}

func optimizes(line *cmdline.Command) bool {
	for _, word := range slices.Backward(line.Words()) {
		if strings.HasPrefix(word, "-O") {
			return word != "-O0"
		}
	}
	return false
}

// missingLibraries returns an -l for each known library that defines an undefined symbol and that the link lacks.
func missingLibraries(output string, line *cmdline.Command) (flags []string) {
	for text := range strings.Lines(output) {
		_, symbol, found := strings.Cut(text, "undefined reference to ")
		if !found {
			_, symbol, _ = strings.Cut(text, "undefined symbol: ")
		}
		symbol = strings.TrimLeft(symbol, "`'‘")
		for _, known := range librariesByPrefix {
			if flag := "-l" + known.library; strings.HasPrefix(symbol, known.prefix) {
				if !slices.Contains(flags, flag) && !slices.Contains(line.Words(), flag) {
					flags = append(flags, flag)
				}
				break
			}
		}
	}
	return flags
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
