# Lakes in Azurite and MinIO: the sample of tests/stores that CI runs.

.PHONY: stores

$(OUT)/objects-tool: $(OUT)/objects/tests/stores/objects_tool.o \
	$(filter $(addprefix $(OUT)/objects/src/,base/% convert/% objects/%),$(OBJECTS))
	@$(COMPILE) -o $@ $^ -Wl,--as-needed $(LIBRARIES)

stores: $(OUT)/tarn $(OUT)/libtarn.so.0 $(OUT)/objects-tool | setup-stores
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/stores

# The crashes, pauses and rival writers of docs/safety.md, at their full sizes.
.PHONY: prove-stores
prove-stores: $(OUT)/tarn | setup-stores
	PROOF_SIZE=full TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -s tests/stores/safety
