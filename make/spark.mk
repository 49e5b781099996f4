# make spark        a sample of the tests of --on spark, on a real cluster and on a stand-in
# make spark-cases  every case, on both

# A compiler cache cannot see the files that the assembler embeds, so it is given their checksum.
SPARK_DRIVER = $(sort $(wildcard src/cluster/driver/*.py))
$(OUT)/objects/src/cluster/code.o: $(SPARK_DRIVER)
$(OUT)/objects/src/cluster/code.o: LANGUAGE += -DDRIVER_SUM='$(shell cat $(SPARK_DRIVER) | cksum)'

$(OUT)/graphs: $(OUT)/objects/tests/spark/graphs.o $(OUT)/libtarn.a
	@$(COMPILE) -o $@ $^ $(LIBRARIES)

.PHONY: spark spark-cases
spark: $(OUT)/tarn $(OUT)/graphs | setup-interop setup-stores
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/spark

bench: | setup-interop

# The smallest inputs are spread over vertices, and shuffled.
spark-cases: export TARN_VERTEX_BYTES = 1
spark-cases: export TARN_BROADCAST_BYTES = 0
SPARK_CASES = $(PYTHON) tests/run_cases.py --tarn $(OUT)/tarn --with '--on spark' tests/cases
spark-cases: $(OUT)/tarn $(OUT)/graphs | setup-interop setup-stores
	SPARK_IN_FULL=1 TARN=$(OUT)/tarn $(PYTHON) -m pytest -q -m spark tests/spark
	SPARK_HOME=$(CURDIR)/tests/spark/stand_in TARN_SPARK_ARGS='--twice --lose' $(SPARK_CASES)
	$(PYTHON) tests/spark/standalone.py $(OUT)/tarn $(SPARK_CASES)
