# Lakes in Azurite and MinIO: the sample of tests/stores that CI runs.

.PHONY: stores

$(OUT)/objects-tool: $(OUT)/objects/tests/stores/objects_tool.o \
	$(filter $(addprefix $(OUT)/objects/src/,base/% convert/% objects/%),$(OBJECTS))
	@$(COMPILE) -o $@ $^ -Wl,--as-needed $(LIBRARIES)

stores: $(OUT)/tarn $(OUT)/objects-tool | setup-stores
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/stores
