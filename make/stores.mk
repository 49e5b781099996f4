# Lakes in Azurite and MinIO: the sample of tests/stores that CI runs.

.PHONY: stores

$(OUT)/objects-tool: $(OUT)/objects/tests/stores/objects_tool.o \
	$(filter $(addprefix $(OUT)/objects/src/,base/% convert/% objects/%),$(OBJECTS))
	@$(COMPILE) -o $@ $^ -Wl,--as-needed $(LIBRARIES)

stores: $(OUT)/tarn $(OUT)/libtarn.so.0 $(OUT)/objects-tool | setup-stores
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/stores

# Every case on both stores, with one request in fifty spoiled.
.PHONY: store-cases
STORE_CASES = $(PYTHON) tests/run_cases.py --tarn $(OUT)/tarn --delta-rs --faults 0.02 tests/cases
store-cases: $(OUT)/tarn | setup-stores
	$(STORE_CASES) --store azure
	$(STORE_CASES) --store s3

# The crashes, pauses and rival writers of docs/safety.md, at their full sizes.
.PHONY: prove-stores
prove-stores: $(OUT)/tarn | setup-stores
	PROOF_SIZE=full TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -s tests/stores/safety
