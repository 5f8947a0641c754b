VERSION := 0.1.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)

# zsh and sh leave the tilde in PREFIX=~/x, and the recipes quote every path.
at_home = $(if $(filter ~ ~/%,$(firstword $1)),$(subst ^~,$(HOME),^$1),$1)
override PREFIX := $(call at_home,$(PREFIX))
override DESTDIR := $(call at_home,$(DESTDIR))
override OUT_DIR := $(call at_home,$(OUT_DIR))

LIBRARIES := hwloc libelf jansson
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wconversion -Wno-sign-conversion
LANGUAGE = -std=c11 -D_GNU_SOURCE -DLINKLAB_VERSION='"$(VERSION)"' -Isrc $(shell pkg-config --cflags $(LIBRARIES))
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm -ldl -pthread
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

MODULE := $(wildcard src/launch/audit_module.c src/launch/module/*.c)
SOURCES := $(filter-out $(MODULE),$(wildcard src/*/*.c))
LIBRARY_SOURCES := $(filter-out src/cli/%,$(SOURCES))
UNIT_TESTS := $(patsubst tests/unit/%.c,build/test-%,$(wildcard tests/unit/*.c))
C_FILES := $(wildcard src/*/*.[ch] src/*/*/*.[ch] experiments/*/*.[ch] tests/*/*.[ch] scripts/bench/*.c)
SCRIPTS := .ci/run $(wildcard scripts/*.sh scripts/*.bash scripts/bench/*.sh experiments/*/*.sh tests/*.bash tests/*.bats)

.PHONY: all programs test test-programs lint format fuzz bench toolkits install uninstall dist clean
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory --no-builtin-rules
PARALLEL = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))

# Packages come first, in a make of their own, because pkg-config is asked when the next one starts.
all:
	@scripts/setup.sh build
	@$(MAKE) -s $(PARALLEL) programs

programs: build/linklab build/linklab-audit.so

build/plain/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

build/sanitized/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

build/linklab: $(SOURCES:%.c=build/plain/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

build/linklab-sanitized: $(SOURCES:%.c=build/sanitized/%.o)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(LDLIBS) -o $@

build/linklab-audit.so: $(MODULE) $(wildcard src/launch/*.h src/launch/module/*.h) Makefile
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC $(MODULE) -o $@

build/test-%: build/sanitized/tests/unit/%.o build/sanitized/tests/fuzz/readers.o $(LIBRARY_SOURCES:%.c=build/sanitized/%.o)
	$(CC) $(SANITIZE) $(LDFLAGS) $^ $(LDLIBS) $(shell pkg-config --libs cmocka) -o $@

-include $(wildcard build/*/*/*/*.d)

# CUDA_HOME names a toolkit when it is given to make; from the environment it is only the first place to look.
# The values reach the script through the environment, so no shell ever parses them.
export CUDA QUICK OUT_DIR FETCH
export NAMED_TOOLKIT := $(if $(filter command line,$(origin CUDA_HOME)),$(call at_home,$(CUDA_HOME)))

experiment-%: all
	@scripts/setup.sh plots
	@scripts/experiment.sh '$*'

toolkits: all
	@scripts/toolkits.sh

test-programs: programs build/linklab-sanitized $(UNIT_TESTS)

test:
	@scripts/setup.sh build test
	@scripts/setup.sh plots
	@$(MAKE) -s $(PARALLEL) test-programs
	@scripts/toolkits.sh
	@for test in $(UNIT_TESTS); do $$test || exit; done
	bats --print-output-on-failure tests

LINT_FLAGS = $(LANGUAGE) -Iexperiments/workload -DTABLE=program -DCUBLAS_SONAME='"libcublas.so"' -D'CUBLAS_ENTRIES=FORWARD(cublasInit)'

lint:
	@scripts/setup.sh build test lint
	clang-format --dry-run --Werror $(C_FILES) $(wildcard experiments/*/*.cu)
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- -fno-caret-diagnostics $(LINT_FLAGS)
	printf '%s\n' $(wildcard src/*/*.c src/*/*/*.c experiments/*/*.c) | xargs -P$(JOBS) -I{} $(CC) $(LINT_FLAGS) $(WARNINGS) -Werror -O2 -S {} -o /dev/null
	shellcheck -x $(SCRIPTS)

format:
	clang-format -i $(C_FILES) $(wildcard experiments/*/*.cu)

FUZZ_SECONDS ?= 60

build/fuzzer: tests/fuzz/readers.c $(LIBRARY_SOURCES) $(wildcard src/*/*.h)
	clang $(LANGUAGE) $(SANITIZE) -fsanitize=fuzzer $(filter %.c,$^) $(LDLIBS) -o $@

fuzz: all build/fuzzer
	scripts/fuzz.sh $(FUZZ_SECONDS)

bench: all
	@scripts/setup.sh bench
	@scripts/toolkits.sh
	@scripts/bench/all.sh $(BENCH)

HOME_DIR = $(DESTDIR)$(PREFIX)/lib/linklab

install: all
	rm -rf "$(HOME_DIR)/experiments"
	install -D -t "$(HOME_DIR)/bin" build/linklab build/linklab-audit.so
	cp -R experiments "$(HOME_DIR)" && chmod -R a+rX "$(HOME_DIR)"
	install -d "$(DESTDIR)$(PREFIX)/bin" && ln -sf ../lib/linklab/bin/linklab "$(DESTDIR)$(PREFIX)/bin/linklab"
	install -Dm644 docs/linklab.1 "$(DESTDIR)$(PREFIX)/share/man/man1/linklab.1"
	install -Dm644 scripts/completion.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/linklab"

uninstall:
	rm -rf "$(HOME_DIR)"
	cd "$(DESTDIR)$(PREFIX)" && rm -f bin/linklab share/man/man1/linklab.1 share/bash-completion/completions/linklab

dist:
	git archive --prefix=linklab-$(VERSION)/ -o linklab-$(VERSION).tar.gz HEAD

clean:
	rm -rf build .cache
