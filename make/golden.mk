# make golden GOLDEN=path/to/delta-kernel-rs    reads its test tables, and compares every value

.PHONY: golden

golden: $(OUT)/tarn | setup-interop
	$(if $(GOLDEN),,$(error set GOLDEN to a checkout of delta-io/delta-kernel-rs))
	PYTHONPATH=tests:tests/interop $(PYTHON) tests/golden/run_golden.py $(OUT)/tarn $(GOLDEN)
