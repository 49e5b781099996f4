# Real drivers against `tarn serve`, and a soak of it for SOAK_SECONDS.

.PHONY: clients soak
SOAK_SECONDS ?= 300

clients: $(OUT)/tarn | setup-clients
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/clients

soak: $(OUT)/tarn | setup-test setup-serve
	TARN=$(OUT)/tarn SOAK_SECONDS=$(SOAK_SECONDS) $(PYTHON) -m pytest -q -s tests/clients/test_soak.py

bench: | setup-serve
