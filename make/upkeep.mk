# make upkeep-model   history, restore, optimize and vacuum against their model, at full size

.PHONY: upkeep-model

upkeep-model: $(OUT)/tarn | setup-test
	TARN_UPKEEP_SEEDS=30 TARN_UPKEEP_STEPS=60 TARN=$(OUT)/tarn $(PYTHON) -m pytest -q \
	    tests/system/upkeep/test_upkeep_model.py
