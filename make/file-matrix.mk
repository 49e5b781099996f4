# make file-matrix  every saved form of a text file, through every statement that reads one

.PHONY: file-matrix
file-matrix: $(OUT)/tarn | setup-test
	FILE_MATRIX=full TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/system/files/test_saved_files.py
