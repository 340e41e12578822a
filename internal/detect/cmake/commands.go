package cmake

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/detect/tree"
)

var rocmPackage = regexp.MustCompile(`^(rocm|rccl|(hip|roc)(blas|fft|rand|sparse|solver|prim|thrust|cub))$`)

// builtin runs a command that the project does not define.
func (r *simulation) builtin(name string, args []string) {
	first := at(args, 0)
	switch name {
	case "set":
		r.assign(first, from(args, 1))
	case "unset":
		r.assign(first, slices.DeleteFunc(from(args, 1), func(arg string) bool { return arg == "CACHE" }))
	case "option":
		r.declare(first, "BOOL", at(args, 1), at(append(args, "OFF"), 2))
	case "cmake_dependent_option":
		r.dependentOption(args)
	case "include":
		r.include(first)
	case "include_guard":
		r.guarded[r.at.File] = r.doubt == 0
	case "add_subdirectory":
		r.folder(first)
	case "project":
		r.project(first, from(args, 1))
	case "enable_language":
		r.enable(args)
	case "check_language":
		r.set("CMAKE_"+first+"_COMPILER", compilerOf(first))
	case "find_package":
		r.findPackage(first, from(args, 1))
	case "find_program", "find_path", "find_library", "find_file":
		r.find(first, from(args, 1))
	case "message":
		if (first == "FATAL_ERROR" || first == "SEND_ERROR") && r.doubt == 0 {
			r.trace.Errors = append(r.trace.Errors, r.at)
		}
	case "list":
		r.list(first, at(args, 1), from(args, 2))
	case "string":
		r.text(first, from(args, 1))
	case "file":
		r.fileCommand(first, from(args, 1))
	case "math":
		r.set(at(args, 1), addition(at(args, 2)))
	case "get_filename_component":
		r.set(first, r.component(at(args, 1), at(args, 2)))
	case "aux_source_directory":
		r.set(at(args, 1), strings.Join(append(items(r.get(at(args, 1))), r.glob(first+"/*", false)...), ";"))
	case "cmake_parse_arguments":
		r.parseArguments(args)
	case "externalproject_add", "fetchcontent_makeavailable", "cpmaddpackage":
		r.trace.Incomplete = true
		r.observe(name, args)
	default:
		r.setOutputs(name, args)
		r.observe(name, args)
	}
}

// setOutputs handles commands that ask the machine, such as execute_process. Their results are Unknown.
func (r *simulation) setOutputs(name string, args []string) {
	switch {
	case name == "execute_process":
		for i, arg := range args {
			if strings.HasSuffix(arg, "_VARIABLE") {
				r.set(at(args, i+1), Unknown)
			}
		}
	case strings.HasPrefix(name, "check_") && strings.Contains(name, "_source_"):
		r.set(at(args, 1), Unknown)
	case strings.HasPrefix(name, "check_"), name == "cmake_path":
		r.set(at(args, len(args)-1), Unknown)
	case strings.HasPrefix(name, "get_"), strings.HasPrefix(name, "try_"):
		r.set(at(args, 0), Unknown)
	case strings.HasPrefix(name, "pkg_"):
		r.set(at(args, 0)+"_FOUND", Unknown)
	}
}

func (r *simulation) assign(name string, values []string) {
	if i := slices.Index(values, "CACHE"); i >= 0 {
		value := strings.Join(values[:i], ";")
		if kind := at(values, i+1); kind == "INTERNAL" || values[len(values)-1] == "FORCE" {
			r.noteAssignment(name, value)
			r.bind(r.cache, name, binding{value, true})
		} else {
			r.declare(name, kind, at(values, i+2), value)
		}
		return
	}
	in := r.scope
	switch {
	case strings.HasPrefix(name, "ENV{"):
		in = r.cache
	case at(values, len(values)-1) == "PARENT_SCOPE":
		// The current scope keeps the value that it had.
		r.bind(r.scope, name, r.scope.find(name))
		in, values = r.scope.parent, values[:len(values)-1]
	}
	value := strings.Join(values, ";")
	r.noteAssignment(name, value)
	r.bind(in, name, binding{value, len(values) > 0})
}

// declare adds a cache entry, unless -D has given it.
func (r *simulation) declare(name, kind, help, value string) {
	if v := r.variable(name); v != nil && v.Type == "" {
		v.Type, v.Help, v.Default, v.At = kind, help, value, r.place()
	}
	// An option leaves the cache alone where a normal variable has its name.
	if !r.cache.find(name).defined && (kind != "BOOL" || !r.scope.find(name).defined) {
		r.noteAssignment(name, value)
		r.bind(r.cache, name, binding{value, true})
	}
}

func (r *simulation) dependentOption(args []string) {
	available := yes
	for _, clause := range items(at(args, 3)) {
		p := parser{rest: clause}
		available = min(available, r.test(p.arguments()))
	}
	if available == no {
		r.set(at(args, 0), at(args, 4))
	} else {
		r.declare(at(args, 0), "BOOL", at(args, 1), at(args, 2))
	}
}

func (r *simulation) project(name string, args []string) {
	dir := r.get("CMAKE_CURRENT_SOURCE_DIR")
	top := dir == r.get("CMAKE_SOURCE_DIR")
	if top {
		r.set("CMAKE_PROJECT_NAME", name)
	}
	r.set("PROJECT_NAME", name)
	for _, prefix := range []string{"PROJECT", name} {
		r.set(prefix+"_SOURCE_DIR", dir)
		r.set(prefix+"_BINARY_DIR", r.get("CMAKE_CURRENT_BINARY_DIR"))
		r.set(prefix+"_VERSION", after(args, "VERSION"))
		r.set(prefix+"_IS_TOP_LEVEL", boolean(top))
	}
	if r.get("CMAKE_CXX_COMPILER") == "" {
		r.bind(r.cache, "CMAKE_CXX_COMPILER", binding{"/usr/bin/c++", true})
	}
	id := "GNU"
	if compiler := r.get("CMAKE_CXX_COMPILER"); isUnknown(compiler) {
		id = Unknown
	} else if strings.Contains(compiler, "hipcc") || strings.Contains(compiler, "clang") {
		id = "Clang"
	}
	r.set("CMAKE_CXX_COMPILER_ID", id)
	r.enable(args)
}

func boolean(on bool) string {
	if on {
		return "TRUE"
	}
	return "FALSE"
}

func compilerOf(language string) string {
	switch language {
	case "HIP":
		return ROCmRoot + "/bin/clang++"
	case "CUDA":
		return "NOTFOUND"
	default:
		return Unknown
	}
}

func (r *simulation) enable(languages []string) {
	for _, language := range languages {
		switch guess(language) {
		case "HIP":
			r.note(Language, "", isUnknown(language))
			r.set("CMAKE_HIP_COMPILER", compilerOf("HIP"))
			r.set("CMAKE_HIP_COMPILER_ID", "Clang")
		case "CUDA":
			r.needsCUDA(!isUnknown(language) && !slices.Contains(languages, "OPTIONAL"))
		}
	}
}

// needsCUDA notes an error, since the simulated machine has no CUDA.
func (r *simulation) needsCUDA(required bool) {
	if required && r.doubt == 0 {
		r.trace.Errors = append(r.trace.Errors, r.at)
	}
}

func (r *simulation) findPackage(name string, args []string) {
	found, required := Unknown, slices.Contains(args, "REQUIRED")
	switch lower := strings.ToLower(name); {
	case lower == "hip":
		r.note(Package, "", false)
		r.set("HIP_HIPCC_EXECUTABLE", ROCmRoot+"/bin/hipcc")
		r.set("HIP_PLATFORM", "amd")
		r.set("HIP_COMPILER", "clang")
		found = "TRUE"
	case strings.HasPrefix(lower, "cuda"):
		r.needsCUDA(required)
		found = "FALSE"
	case rocmPackage.MatchString(lower):
		r.note(Package, "", false)
		found = "TRUE"
	case required:
		found = "TRUE"
	}
	for _, prefix := range []string{name, strings.ToUpper(name)} {
		r.set(prefix+"_FOUND", found)
		for _, part := range []string{"", "_MAJOR", "_MINOR"} {
			r.set(prefix+"_VERSION"+part, Unknown)
		}
	}
}

func (r *simulation) find(name string, args []string) {
	found := Unknown
	switch {
	case !IsOff(r.get(name)):
		return
	case slices.Contains(args, "hipcc"):
		found = ROCmRoot + "/bin/hipcc"
	case slices.Contains(args, "nvcc"):
		found = name + "-NOTFOUND"
	}
	r.bind(r.cache, name, binding{found, true})
}

func (r *simulation) fileCommand(operation string, args []string) {
	switch operation {
	case "GLOB", "GLOB_RECURSE":
		var names []string
		base := after(args, "RELATIVE")
		for _, pattern := range from(args, 1) {
			if pattern == base {
				continue
			}
			for _, name := range r.glob(pattern, operation == "GLOB_RECURSE") {
				if base != "" {
					name = strings.TrimPrefix(name, r.absolute(base)+"/")
				}
				names = append(names, name)
			}
		}
		r.set(at(args, 0), strings.Join(names, ";"))
	case "TO_CMAKE_PATH", "REAL_PATH":
		r.set(at(args, 1), at(args, 0))
	case "READ", "STRINGS":
		r.set(at(args, 1), Unknown)
	case "RELATIVE_PATH":
		r.set(at(args, 0), Unknown)
	}
}

func (r *simulation) glob(pattern string, recursive bool) []string {
	pattern, ok := r.inProject(pattern)
	if !ok {
		return nil
	}
	var names []string
	if recursive {
		for _, dir := range r.files.Glob(path.Dir(pattern)) {
			files := r.files.Walk(dir)
			r.steps += len(files) / 10
			names = append(names, slices.DeleteFunc(files, func(name string) bool {
				matches, _ := path.Match(path.Base(pattern), path.Base(name))
				return !matches
			})...)
		}
	} else {
		names = r.files.Glob(pattern)
	}
	for i, name := range names {
		names[i] = path.Join(sourceRoot, name)
	}
	return names
}

func (r *simulation) component(name, part string) string {
	if name == "" {
		return ""
	}
	switch part {
	case "DIRECTORY", "PATH":
		return path.Dir(name)
	case "NAME":
		return path.Base(name)
	case "NAME_WE":
		return strings.Split(path.Base(name), ".")[0]
	case "NAME_WLE":
		return strings.TrimSuffix(path.Base(name), path.Ext(name))
	case "EXT", "LAST_EXT":
		return path.Ext(name)
	}
	if isUnknown(name) && !tree.IsSource(guess(name)) {
		return Unknown
	}
	return r.absolute(name)
}

func (r *simulation) parseArguments(args []string) {
	if at(args, 0) == "PARSE_ARGV" {
		args = slices.Concat(from(args, 2), from(items(r.get("ARGV")), number(at(args, 1))))
	}
	prefix, options, single, multiple := at(args, 0)+"_", items(at(args, 1)), items(at(args, 2)), items(at(args, 3))
	const unparsed = "UNPARSED_ARGUMENTS"
	values, key := map[string][]string{}, unparsed
	for _, arg := range items(strings.Join(from(args, 4), ";")) {
		switch {
		case slices.Contains(options, arg):
			values[arg], key = []string{arg}, unparsed
		case slices.Contains(single, arg) || slices.Contains(multiple, arg):
			key = arg
		default:
			if values[key] = append(values[key], arg); slices.Contains(single, key) {
				key = unparsed
			}
		}
	}
	for _, name := range options {
		r.set(prefix+name, boolean(values[name] != nil))
	}
	for _, name := range slices.Concat(single, multiple, []string{unparsed}) {
		r.bind(r.scope, prefix+name, binding{strings.Join(values[name], ";"), values[name] != nil})
	}
}
