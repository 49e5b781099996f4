# Real drivers against `tarn serve`, and a soak of it for SOAK_SECONDS.

.PHONY: clients clients-drivers clients-dbt soak
SOAK_SECONDS ?= 300

# Each half runs while the other is installed, or beside it.
clients: clients-drivers clients-dbt

clients-drivers: $(OUT)/tarn | setup-clients
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/clients --ignore tests/clients/dbt

clients-dbt: $(OUT)/tarn | setup-dbt
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/clients/dbt

soak: $(OUT)/tarn | setup-test setup-serve
	TARN=$(OUT)/tarn SOAK_SECONDS=$(SOAK_SECONDS) $(PYTHON) -m pytest -q -s tests/clients/test_soak.py

bench: | setup-serve setup-perf
