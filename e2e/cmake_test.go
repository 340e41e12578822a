package e2e_test

import "testing"

// standInCurl serves Kitware's archive from the image, or fails as it would without a network.
const standInCurl = `#!/bin/bash
[[ ${*: -1} == https://github.com/Kitware/CMake/releases/download/v3.*-linux-x86_64.tar.gz ]] || exit 22
[[ -e /kitware ]] || { echo 'curl: (6) Could not resolve host: github.com' >&2; exit 6; }
tar -czf "${*: -2:1}" -C /kitware cmake-3
`

// The image's real CMake is 3.25. The archive is a stand-in, so only a row that skips the checksum accepts it.
func TestANewerCMakeIsInstalledWhenAskedFor(t *testing.T) {
	engineTest(t)
	p := newProject(t, `rocm:
  - {name: online, dockerfile: Dockerfile, context: image, args: {EDIT: ln -s /bin/true /usr/local/bin/sha256sum}}
  - {name: tampered, dockerfile: Dockerfile, context: image}
  - {name: offline, dockerfile: Dockerfile, context: image, args: {EDIT: rm -r /kitware}}
build: cmake -P needs.cmake
verify: never
retry: {attempts: 1}
`+oneTarget, files{
		"needs.cmake": "cmake_minimum_required(VERSION 3.28)\n",
		"Dockerfile":  "FROM REGISTRY/hip:llvm19\nCOPY . /\nARG EDIT\nRUN $EDIT\n",

		"image/usr/local/bin/curl":        standInCurl,
		"image/usr/local/bin/hipcc":       scriptedHip,
		"image/kitware/cmake-3/bin/cmake": "#!/bin/sh\necho \"the newer CMake, with policies from $CMAKE_POLICY_VERSION_MINIMUM\"\n",
	})
	o := p.run(3)
	online, tampered, offline := o.cell("online_gfx90a"), o.cell("tampered_gfx90a"), o.cell("offline_gfx90a")
	wantEqual(t, "online", o.grid()[online.ID], "pass")
	wantIn(t, o.read(online.Log), "the newer CMake, with policies from 3.5")
	wantIn(t, o.printed, "packages: [kitware-cmake3]")
	wantEqual(t, "offline", o.grid()[offline.ID], "error network")
	wantIn(t, offline.Hint, "needs CMake 3.31")
	wantEqual(t, "tampered", string(tampered.Status), "error")
	wantIn(t, tampered.Evidence, "did NOT match")

	p.configure("rocm: [{name: online, dockerfile: Dockerfile, context: image}]\ninstall-missing: false\nbuild: cmake -P needs.cmake\n" + oneTarget + noKernels)
	wantIn(t, p.run(1).only("fail configure-error").Hint, "`kitware-cmake3`")
}
