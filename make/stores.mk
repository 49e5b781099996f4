# Lakes in Azurite and MinIO: the sample of tests/stores that CI runs.

.PHONY: stores

stores: $(OUT)/tarn | setup-stores
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/stores
