# make prove      the failure and concurrency tests of docs/safety.md, at their full sizes
# make race       ThreadSanitizer on the cases, the concurrency tests and the server

FAULT_OBJECTS = $(addprefix $(OUT)/objects/tests/,faults/faulty_tarn.o unit/fault_backend.o)

.PHONY: prove race

$(OUT)/faulty-tarn: $(PROGRAM_OBJECTS) $(FAULT_OBJECTS)
	@$(COMPILE) -Wl,--wrap=local_backend -o $@ $^ $(LIBRARIES)

system: $(OUT)/faulty-tarn

prove: $(OUT)/tarn $(OUT)/faulty-tarn | setup-test
	PROOF_SIZE=full TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -s tests/system/safety

$(OUT)/racing-tarn: $(PROGRAM_OBJECTS) $(OUT)/objects/tests/race/planted.o
	@$(COMPILE) -Wl,--wrap=duckdb_data_chunk_get_size -o $@ $^ $(LIBRARIES)

race: | setup-test
	$(MAKE) OUT=build/race SANITIZERS=-fsanitize=thread CFLAGS='-O0 -g1' build/race/racing-tarn
	TARN=build/race/racing-tarn $(PYTHON) -m pytest -q tests/race
