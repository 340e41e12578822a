# The default matrix, on the bundled saxpy example. Its Makefile works with Debian's hipcc too.
workdir: examples/saxpy
build: make
artifacts: [saxpy]
ignore: ["*.go", "*.md", docs/, testdata/]
