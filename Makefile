TESTFLAGS ?=

.PHONY: build demo test lint lint-module bench dist

build:
	go build -o bin/ ./cmd/gfxmatrix

demo: build
	scripts/demo.sh

# The end-to-end tests spend much of their time waiting, so more run at once than there are cores.
test:
	go test -parallel 4 -timeout 80m $(TESTFLAGS) ./...

lint:
	golangci-lint run ./...
	go vet ./...
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/gfxmatrix
	actionlint
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

# The module compiles only beside the code that Dagger generates for it, which needs an engine.
lint-module:
	dagger --silent develop
	cd ci && golangci-lint run ./... && go vet ./...

bench:
	go test -run '^$$' -bench . -benchtime 1x -timeout 3h -v ./e2e
	go test -run '^$$' -bench . -p 1 ./internal/... ./matrix/... ./reports

dist:
	scripts/dist.sh
