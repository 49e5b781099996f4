# make survey   the speed of every feature beside DuckDB's; ARGS passes options

.PHONY: survey

survey: $(OUT)/tarn $(OUT)/libtarn.so.0 | setup-bench
	$(PYTHON) -m bench.survey --tarn $(OUT)/tarn $(ARGS)
