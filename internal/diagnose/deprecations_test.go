package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

func inSrc(at results.Location) *results.Location {
	name, inside := strings.CutPrefix(at.File, "/src/")
	if at.File = name; !inside {
		return nil
	}
	return &at
}

func TestDeprecations(t *testing.T) {
	macro := func(place string) string {
		return place + ": warning: macro '__AMDGCN_WAVEFRONT_SIZE' has been marked as deprecated: it will be removed [-Wdeprecated-pragma]\n" +
			"   21 | int n = __AMDGCN_WAVEFRONT_SIZE;\n<built-in>:909:139: note: macro marked 'deprecated' here\n"
	}
	function := func(name, header string) string {
		return "a.hip:3:5: warning: '" + name + "' is deprecated [-Wdeprecated-declarations]\n" + header + ":55:1: note: '" + name + "' has been explicitly marked deprecated here\n"
	}
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"a macro, for two targets and on two lines": {macro("a.hip:9:5") + macro("a.hip:4:5") + macro("a.hip:9:5"),
			[]string{"a.hip:4 a.hip: __AMDGCN_WAVEFRONT_SIZE is deprecated; (also on line 9); ROCm 7.2"}},
		"a function of HIP":     {function("hipCtxCreate", "/usr/include/hip/hip_runtime_api.h"), []string{"a.hip:3 a.hip: hipCtxCreate is deprecated; ; Replace "}},
		"a function of rocPRIM": {function("device_warp_size", "/usr/include/rocprim/intrinsics/thread.hpp"), []string{"a.hip:3 a.hip: device_warp_size is deprecated; ; ROCm 7.0"}},
		"GCC": {"a.cc:3:5: warning: ‘hipError_t hipCtxCreate(ihipCtx_t**)’ is deprecated [-Wdeprecated-declarations]\nIn file included from a.cc:1:\n/opt/rocm/include/hip/hip_runtime_api.h:5:1: note: declared here\n",
			[]string{"a.cc:3 a.cc: hipCtxCreate is deprecated; ; Replace "}},
		"a header": {"In file included from a.hip:1:\nIn file included from ./blas.h:2:\n/opt/rocm/include/rocblas.h:16:2: warning: \"This file is deprecated. Use rocblas/rocblas.h\" [-W#warnings]\n",
			[]string{"blas.h:2 blas.h: rocblas.h is deprecated; ; Replace "}},
		"a use in ROCm's own header": {"In file included from a.hip:1:\n" + macro("/usr/include/hip/hip_runtime.h:40:7"), nil},
		"the project's own function": {function("old", "./a.h"), nil},
		"the C++ library":            {function("iterator<int>", "/usr/include/c++/14/bits/stl_iterator_base_types.h"), nil},
		"another library":            {function("MD5", "/usr/include/openssl/md5.h"), nil},
	} {
		var got []string
		for _, w := range Deprecations([]job.Command{{Dir: "/src", Output: c.output}}, inSrc) {
			_, also, _ := strings.Cut(w.Message, "removed ")
			got = append(got, fmt.Sprintf("%s:%d %s; %s; %.8s", w.Location.File, w.Location.Line, w.Signature, also, w.Hint))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
