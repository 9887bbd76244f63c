export GOEXPERIMENT := simd

PREFIX ?= $(HOME)/.local
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
NB ?= $(sort $(wildcard notebooks/*.ipynb))
JOBS ?= 1

.PHONY: lab build install test test-install lint kernel notebooks check-notebooks dist cross bench bench-uci weights

# JupyterLab, with cells compiled against this checkout. For example: make lab ARGS='--no-browser ~/course'
# The launcher has only the commands lab and kernel, so JupyterLab opens before the library is compiled.
lab:
	go build -ldflags='-s -w' -o bin/deepuq-lab $(addprefix cmd/deepuq/,main.go signal.go lab.go kernel.go)
	bin/deepuq-lab lab --source . $(ARGS)

build:
	go build -o bin/deepuq ./cmd/deepuq

# The installed command needs no checkout.
install: build
	install -d '$(PREFIX)/bin'
	install bin/deepuq '$(PREFIX)/bin/deepuq'

test:
	GOMLX_NO_AUTO_INSTALL=1 go test ./...

# Installs the project in each documented way, into temporary directories, and runs cells.
test-install:
	GOMLX_NO_AUTO_INSTALL=1 go test -tags install -timeout 20m -run TestInstall ./kernel/install

lint: bin/golangci-lint
	go vet -tags e2e,install,slurm ./...
	bin/golangci-lint run

bin/golangci-lint: .ci/lint/go.mod
	go build -C .ci/lint -ldflags='-s -w' -o ../../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

kernel: build
	bin/deepuq kernel install --source .

# Runs the notebooks and saves their outputs. For one of them: make notebooks NB=notebooks/NAME.ipynb
notebooks: SAVE := --save

# Runs them and changes no file. An empty store makes the outputs those that a new user sees.
notebooks check-notebooks: kernel
	store=$$(mktemp -d) && trap 'rm -rf "$$store"' EXIT && \
	echo $(NB) | DEEPUQ_STORE=$$store xargs -n 1 -P $(JOBS) bin/deepuq kernel execute $(SAVE)

# The release archive for this machine.
dist:
	$(MAKE) cross PLATFORMS=$$(go env GOHOSTOS)-$$(go env GOHOSTARCH)

# A release archive for each platform. Go disables cgo, and so XLA, for all but this machine's.
cross: $(addprefix archive-,$(PLATFORMS))

DIST ?= dist
DISTFLAGS ?= -trimpath
archive-%: NAME = deepuq-$(VERSION)-$*
archive-%:
	rm -rf '$(DIST)/$(NAME)'
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build $(DISTFLAGS) -ldflags='-s -w' -o '$(DIST)/$(NAME)/deepuq' ./cmd/deepuq
	cp -R LICENSE $(wildcard README.md) docs '$(DIST)/$(NAME)'
	tar -C '$(DIST)' -czf '$(DIST)/$(NAME).tar.gz' '$(NAME)'
	rm -rf '$(DIST)/$(NAME)'

# Trains the 240 shipped networks and replaces their files. Only a change of their keys requires it.
weights: build
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	GOMLX_BACKEND=go bin/deepuq reproduce --ten-seeds --out "$$work" --store "$$work/store" && \
	rm weights/*.run && cp "$$work"/store/*.run weights

# For some of the parts: make bench PARTS='steps cell'
bench:
	go run ./bench $(PARTS)

# make bench-uci DATA=DIRECTORY [ARGS='-splits 5 -baselines=false']
bench-uci:
	go run ./bench/uci $(ARGS) $(DATA)
