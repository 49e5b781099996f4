# make            build/tarn
# make demo       three days of merges and a partitioned load
# make star-schema  nightly loads from PostgreSQL to a star schema, and back
# make test       its parts unit, cases and system; SANITIZE=1 runs them under ASan and UBSan
# make interop    Spark with Delta reads tarn's tables, and the other way round
# make lint       formatters, linters and type checks
# make bench      timings beside DuckDB, Polars and delta-rs; ARGS passes options
# The files in make/ add packages, and the tests that need more tools or time.

MAKEFLAGS += -j$(shell nproc) --no-print-directory
DUCKDB_ROOT ?= build/duckdb
PYTHON = build/venv/bin/python

ifdef SANITIZE
OUT ?= build/sanitize
CFLAGS ?= -O1 -g1
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
else
OUT ?= build
CFLAGS ?= -O2 -ftree-vectorize -g
endif

LANGUAGE = -std=c17 -fsigned-char -D_GNU_SOURCE -Isrc -Iinclude -isystem $(DUCKDB_ROOT)/include
# These two are opened at run time, by names that change with Debian's releases.
SONAME = $(shell objdump -p $$($(CC) -print-file-name=$1) | awk '/SONAME/ { print $$2 }')
FORMATS = -isystem /usr/include/libxml2 \
	-DXML_LIBRARY='"$(call SONAME,libxml2.so)"' -DAVRO_LIBRARY='"$(call SONAME,libavro.so)"'
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(CI),-Werror)
# The program and the shared library are linked from the same objects.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -pthread -fPIC -fvisibility=hidden
RUN_PATH = -Wl,-rpath,$(abspath $(DUCKDB_ROOT)/lib)
LIBRARIES = -L$(DUCKDB_ROOT)/lib $(RUN_PATH) \
	-lduckdb -lisal -lsnappy -lxxhash -lutf8proc -ljansson -lroaring -lcrypto -lpcre2-8 -lm

OBJECTS = $(patsubst %.c,$(OUT)/objects/%.o,$(wildcard src/*/*.c src/*/*/*.c))
PROGRAM_OBJECTS = $(filter-out $(OUT)/objects/src/library/%,$(OBJECTS))
LIBRARY_OBJECTS = $(filter-out $(OUT)/objects/src/cli/%,$(OBJECTS))
UNIT_TESTS = $(patsubst tests/unit/%.c,$(OUT)/unit/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT = $(patsubst %.c,$(OUT)/objects/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
C_FILES = $(wildcard include/*.h src/*/*.[ch] src/*/*/*.[ch] tests/*/*.[ch] examples/*/*.c)

.PHONY: all demo star-schema test unit cases system interop lint bench clean
.SECONDARY:

all: $(OUT)/tarn

$(OUT)/tarn: $(PROGRAM_OBJECTS)
	@echo "link $@" && $(COMPILE) -o $@ $^ $(LIBRARIES)

$(OUT)/libtarn.a: $(LIBRARY_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

$(OUT)/unit/%: $(OUT)/objects/tests/unit/%.o $(UNIT_SUPPORT) $(OUT)/libtarn.a
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $^ $(LIBRARIES) -lcmocka

$(addprefix $(OUT)/objects/src/,formats/%.o usql/documents/%.o cluster/%.o): LANGUAGE += $(FORMATS)

$(OUT)/objects/%.o: %.c Makefile | $(DUCKDB_ROOT)/include/duckdb.h
	@echo "cc $<" && mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c -o $@ $<

build/duckdb/include/duckdb.h: | setup-build
	scripts/fetch-duckdb build/duckdb

$(OBJECTS) build/demo-data: | setup-build
$(UNIT_SUPPORT) $(UNIT_TESTS:$(OUT)/unit/%=$(OUT)/objects/tests/unit/%.o): | setup-test

# Package managers run one at a time.
SETUPS = $(addprefix setup-,test lint bench interop example \
	$(basename $(notdir $(wildcard scripts/setup.d/*.sh))))
$(SETUPS): | setup-build
.PHONY: setup-build $(SETUPS)
setup-build $(SETUPS):
	@scripts/setup $(@:setup-%=%)

build/demo-data: examples/demo/generate.c
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $<

demo: build/tarn build/demo-data
	@examples/demo/run

star-schema: build/tarn | setup-example
	@examples/star-schema/run

test: unit cases system

unit: $(UNIT_TESTS)
	@for test in $^; do $$test || exit 1; done

cases: $(OUT)/tarn | setup-test
	$(PYTHON) tests/run_cases.py --tarn $(OUT)/tarn --delta-rs tests/cases

system: $(OUT)/tarn | setup-test
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -m "not spark" tests/system tests/interop

interop: $(OUT)/tarn | setup-interop
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -m spark tests/interop

lint: | setup-lint $(DUCKDB_ROOT)/include/duckdb.h
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P $$(nproc) -I{} clang-tidy --quiet {} -- $(LANGUAGE) $(FORMATS) -fno-caret-diagnostics

bench: build/tarn | setup-bench
	$(PYTHON) -m bench $(ARGS)

clean:
	rm -rf $(addprefix build/,fuzz race sanitize objects unit report installed stage *tarn* demo*)

include $(wildcard make/*.mk)
-include $(wildcard $(OUT)/objects/*/*/*.d $(OUT)/objects/*/*/*/*.d)
