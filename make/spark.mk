# make spark        a sample of the tests of --on spark, on a real cluster and on a stand-in
# make spark-cases  every case, on both

# A compiler cache cannot see the files that the assembler embeds, so it is given their checksum.
SPARK_DRIVER = $(sort $(wildcard src/cluster/driver/*.py))
$(OUT)/objects/src/cluster/code.o: $(SPARK_DRIVER)
$(OUT)/objects/src/cluster/code.o: LANGUAGE += -DDRIVER_SUM='$(shell cat $(SPARK_DRIVER) | cksum)'

$(OUT)/graphs: $(OUT)/objects/tests/spark/graphs.o $(OUT)/libtarn.a
	@$(COMPILE) -o $@ $^ $(LIBRARIES)
