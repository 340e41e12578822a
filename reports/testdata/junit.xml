<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="gfxmatrix" tests="20" failures="2" errors="1" skipped="9" time="41.300">
  <testsuite name="ROCm 5.7" tests="4" failures="0" errors="0" skipped="4" time="23.750">
    <testcase name="5.7_gfx90a" classname="ROCm 5.7" time="5.000">
      <skipped message="known failure: 5.7 is no longer supported"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;known: 5.7 is no longer supported&#xA;log: logs/5.7_gfx90a.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;rerun: gfxmatrix run --cell 5.7_gfx90a&#xA;&#xA;hipcc -O3 --offload-arch=gfx90a -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
    <testcase name="5.7_gfx942" classname="ROCm 5.7" time="0.000">
      <skipped message="unsupported: clang: error: invalid target ID &#39;gfx942&#39;"></skipped>
      <system-out>evidence: clang: error: invalid target ID &#39;gfx942&#39;&#xA;rerun: gfxmatrix run --cell 5.7_gfx942</system-out>
    </testcase>
    <testcase name="5.7_gfx1030" classname="ROCm 5.7" time="8.500">
      <skipped message="known failure: 5.7 is no longer supported"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;known: 5.7 is no longer supported&#xA;log: logs/5.7_gfx1030.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;rerun: gfxmatrix run --cell 5.7_gfx1030&#xA;&#xA;hipcc -O3 --offload-arch=gfx1030 -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
    <testcase name="5.7_gfx1100" classname="ROCm 5.7" time="10.250">
      <skipped message="known failure: 5.7 is no longer supported"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;known: 5.7 is no longer supported&#xA;log: logs/5.7_gfx1100.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;rerun: gfxmatrix run --cell 5.7_gfx1100&#xA;&#xA;hipcc -O3 --offload-arch=gfx1100 -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
  </testsuite>
  <testsuite name="ROCm 6.0.0" tests="4" failures="0" errors="0" skipped="4" time="36.000">
    <testcase name="6.0.0_gfx90a" classname="ROCm 6.0.0" time="12.000">
      <skipped message="still failing, as in the baseline: fatal error: error in backend: unsupported libcall legalization"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;log: logs/6.0.0_gfx90a.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;builds on: 6.0.3 (clang 19.1.7)&#xA;tolerate: known: [{rocm: 6.0.0, cause: compiler-crash, match: &#39;error in backend: unsupported libcall legalization&#39;}]&#xA;rerun: gfxmatrix run --cell 6.0.0_gfx90a&#xA;shell: gfxmatrix shell --cell 6.0.0_gfx90a&#xA;&#xA;hipcc -O3 --offload-arch=gfx90a -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
    <testcase name="6.0.0_gfx942" classname="ROCm 6.0.0" time="6.250">
      <skipped message="still failing, as in the baseline: fatal error: error in backend: unsupported libcall legalization"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;log: logs/6.0.0_gfx942.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;builds on: 6.0.3 (clang 19.1.7)&#xA;tolerate: known: [{rocm: 6.0.0, cause: compiler-crash, match: &#39;error in backend: unsupported libcall legalization&#39;}]&#xA;rerun: gfxmatrix run --cell 6.0.0_gfx942&#xA;shell: gfxmatrix shell --cell 6.0.0_gfx942&#xA;&#xA;hipcc -O3 --offload-arch=gfx942 -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
    <testcase name="6.0.0_gfx1030" classname="ROCm 6.0.0" time="8.000">
      <skipped message="still failing, as in the baseline: fatal error: error in backend: unsupported libcall legalization"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;log: logs/6.0.0_gfx1030.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;builds on: 6.0.3 (clang 19.1.7)&#xA;tolerate: known: [{rocm: 6.0.0, cause: compiler-crash, match: &#39;error in backend: unsupported libcall legalization&#39;}]&#xA;rerun: gfxmatrix run --cell 6.0.0_gfx1030&#xA;shell: gfxmatrix shell --cell 6.0.0_gfx1030&#xA;&#xA;hipcc -O3 --offload-arch=gfx1030 -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
    <testcase name="6.0.0_gfx1100" classname="ROCm 6.0.0" time="9.750">
      <skipped message="still failing, as in the baseline: fatal error: error in backend: unsupported libcall legalization"></skipped>
      <system-out>evidence: fatal error: error in backend: unsupported libcall legalization&#xA;at: src/modmul.hip&#xA;cause: compiler-crash&#xA;fault: the compiler&#39;s&#xA;baseline: still failing&#xA;log: logs/6.0.0_gfx1100.log&#xA;reproducer: crashes/libcall-legalization-3f9a1c/&#xA;builds on: 6.0.3 (clang 19.1.7)&#xA;tolerate: known: [{rocm: 6.0.0, cause: compiler-crash, match: &#39;error in backend: unsupported libcall legalization&#39;}]&#xA;rerun: gfxmatrix run --cell 6.0.0_gfx1100&#xA;shell: gfxmatrix shell --cell 6.0.0_gfx1100&#xA;&#xA;hipcc -O3 --offload-arch=gfx1100 -c src/modmul.hip -o modmul.o&#xA;fatal error: error in backend: unsupported libcall legalization&#xA;clang: error: clang frontend command failed with exit code 70 (use -v to see invocation)&#xA;make: *** [Makefile:4: modmul.o] Error 70</system-out>
    </testcase>
  </testsuite>
  <testsuite name="ROCm 6.0.3" tests="4" failures="0" errors="0" skipped="0" time="34.000">
    <testcase name="6.0.3_gfx90a" classname="ROCm 6.0.3" time="11.500">
      <system-out>built for: gfx90a&#xA;code object: v5&#xA;log: logs/6.0.3_gfx90a.log&#xA;rerun: gfxmatrix run --cell 6.0.3_gfx90a</system-out>
    </testcase>
    <testcase name="6.0.3_gfx942" classname="ROCm 6.0.3" time="5.750">
      <system-out>baseline: fixed&#xA;built for: gfx942&#xA;code object: v5&#xA;log: logs/6.0.3_gfx942.log&#xA;rerun: gfxmatrix run --cell 6.0.3_gfx942</system-out>
    </testcase>
    <testcase name="6.0.3_gfx1030" classname="ROCm 6.0.3" time="7.500">
      <flakyFailure message="curl: (56) Recv failure: Connection reset by peer" type="network"></flakyFailure>
      <system-out>built for: gfx1030&#xA;code object: v5&#xA;log: logs/6.0.3_gfx1030.log&#xA;rerun: gfxmatrix run --cell 6.0.3_gfx1030</system-out>
    </testcase>
    <testcase name="6.0.3_gfx1100" classname="ROCm 6.0.3" time="9.250">
      <system-out>built for: gfx1100&#xA;code object: v5&#xA;log: logs/6.0.3_gfx1100.log&#xA;rerun: gfxmatrix run --cell 6.0.3_gfx1100</system-out>
    </testcase>
  </testsuite>
  <testsuite name="ROCm 6.2" tests="4" failures="2" errors="0" skipped="0" time="32.000">
    <testcase name="6.2_gfx90a" classname="ROCm 6.2" time="11.000">
      <system-out>new spills: reduce(float const*, float*)&#xA;built for: gfx90a&#xA;code object: v5&#xA;artifact: artifacts/6.2_gfx90a/libmodmul.so&#xA;log: logs/6.2_gfx90a.log&#xA;rerun: gfxmatrix run --cell 6.2_gfx90a</system-out>
    </testcase>
    <testcase name="6.2_gfx942" classname="ROCm 6.2" time="5.250">
      <system-out>built for: gfx942&#xA;code object: v5&#xA;log: logs/6.2_gfx942.log&#xA;rerun: gfxmatrix run --cell 6.2_gfx942</system-out>
    </testcase>
    <testcase name="6.2_gfx1030" classname="ROCm 6.2" time="7.000">
      <failure message="src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes" type="compile-error">evidence: src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes&#xA;cause: compile-error&#xA;fault: the project&#39;s&#xA;baseline: new failure&#xA;log: logs/6.2_gfx1030.log&#xA;rerun: gfxmatrix run --cell 6.2_gfx1030&#xA;shell: gfxmatrix shell --cell 6.2_gfx1030&#xA;&#xA;hipcc -O3 --offload-arch=gfx1030 -c src/reduce.hip -o reduce.o&#xA;src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes&#xA;   12 | static_assert(warpSize == 64, &#34;a wavefront has 64 lanes&#34;);&#xA;      |               ^~~~~~~~~~~~~~&#xA;1 error generated when compiling for gfx1030.</failure>
    </testcase>
    <testcase name="6.2_gfx1100" classname="ROCm 6.2" time="8.750">
      <failure message="src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes" type="compile-error">evidence: src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes&#xA;cause: compile-error&#xA;fault: the project&#39;s&#xA;baseline: new failure&#xA;log: logs/6.2_gfx1100.log&#xA;rerun: gfxmatrix run --cell 6.2_gfx1100&#xA;shell: gfxmatrix shell --cell 6.2_gfx1100&#xA;&#xA;hipcc -O3 --offload-arch=gfx1100 -c src/reduce.hip -o reduce.o&#xA;src/reduce.hip:12:15: error: static assertion failed: a wavefront has 64 lanes&#xA;   12 | static_assert(warpSize == 64, &#34;a wavefront has 64 lanes&#34;);&#xA;      |               ^~~~~~~~~~~~~~&#xA;1 error generated when compiling for gfx1100.</failure>
    </testcase>
  </testsuite>
  <testsuite name="ROCm nightly" tests="4" failures="0" errors="1" skipped="1" time="25.250">
    <properties>
      <property name="note" value="built without a compiler cache: ccache is not installed"></property>
    </properties>
    <testcase name="nightly_gfx90a" classname="ROCm nightly" time="10.500">
      <error message="curl: (60) SSL certificate problem: unable to get local issuer certificate" type="network">evidence: curl: (60) SSL certificate problem: unable to get local issuer certificate&#xA;cause: network&#xA;fault: the infrastructure&#39;s; it says nothing about the code&#xA;hint: If a proxy signs your traffic, name its certificate in `ca-certs`.&#xA;log: logs/nightly_gfx90a.log&#xA;rerun: gfxmatrix run --cell nightly_gfx90a&#xA;&#xA;curl: (60) SSL certificate problem: unable to get local issuer certificate</error>
    </testcase>
    <testcase name="nightly_gfx942" classname="ROCm nightly" time="0.000">
      <skipped message="skipped: not run: --fail-fast"></skipped>
      <system-out>evidence: not run: --fail-fast&#xA;rerun: gfxmatrix run --cell nightly_gfx942</system-out>
    </testcase>
    <testcase name="nightly_gfx1030" classname="ROCm nightly" time="6.500">
      <system-out>unverified: its device code is SPIR-V&#xA;log: logs/nightly_gfx1030.log&#xA;rerun: gfxmatrix run --cell nightly_gfx1030</system-out>
    </testcase>
    <testcase name="nightly_gfx1100" classname="ROCm nightly" time="8.250">
      <system-out>built for: gfx1100&#xA;code object: v5&#xA;gpu-test: not run&#xA;note: the artifact build.env was left out: it holds a secret&#xA;log: logs/nightly_gfx1100.log&#xA;rerun: gfxmatrix run --cell nightly_gfx1100</system-out>
    </testcase>
  </testsuite>
</testsuites>
