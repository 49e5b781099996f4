# libFuzzer on each parser, for SECONDS each.

.PHONY: fuzz
FUZZERS = $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
SECONDS ?= 60

$(OUT)/%_fuzz: $(OUT)/objects/tests/fuzz/%_fuzz.o $(OUT)/objects/tests/fuzz/fuzz.o $(OUT)/libtarn.a
	@$(COMPILE) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

fuzz: build/tarn | setup-fuzz
	$(MAKE) SANITIZE=1 OUT=build/fuzz CC=clang CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' \
		$(FUZZERS:%=build/fuzz/%_fuzz)
	$(PYTHON) tests/fuzz/seed.py build/tarn build/fuzz/corpus
	@for name in $(FUZZERS); do FUZZ_FOLDER=build/fuzz build/fuzz/$${name}_fuzz -timeout=10 -max_len=4096 \
		-entropic_scale_per_exec_time=1 \
		-max_total_time=$(SECONDS) -artifact_prefix=build/fuzz/ build/fuzz/corpus/$$name || exit 1; done
