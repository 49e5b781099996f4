# make round-trip   every plan of the cases to bytes and back, with a count of the nodes that stay;
#                   CASES names other folders. Then many more divisions of delimited files.

CASES ?= tests/cases
ROUND_TRIP_LOG = $(abspath $(OUT))/round-trip.log

$(OUT)/tarn-round-trip: $(PROGRAM_OBJECTS) $(OUT)/objects/tests/spark/round_trip.o
	@$(COMPILE) -Wl,--wrap=run_plan -o $@ $^ $(LIBRARIES)

.PHONY: round-trip
round-trip: $(OUT)/tarn-round-trip $(OUT)/unit/shares_test | setup-test
	@rm -f $(ROUND_TRIP_LOG)
	ROUND_TRIP_LOG=$(ROUND_TRIP_LOG) $(PYTHON) tests/run_cases.py --tarn $< $(CASES)
	@sort $(ROUND_TRIP_LOG) | uniq -c | sort -rn
	@! grep -q ^FAILED $(ROUND_TRIP_LOG)
	ROUNDS=20000 $(OUT)/unit/shares_test
