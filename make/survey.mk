# make survey   the speed of every feature beside DuckDB's; ARGS passes options

.PHONY: survey

$(OUT)/duckdb-start: bench/survey/start.c | $(DUCKDB_ROOT)/include/duckdb.h
	@$(COMPILE) -o $@ $< -L$(DUCKDB_ROOT)/lib $(RUN_PATH) -lduckdb

survey: $(OUT)/tarn $(OUT)/libtarn.so.0 $(OUT)/duckdb-start | setup-bench
	$(PYTHON) -m bench.survey --tarn $(OUT)/tarn $(ARGS)
