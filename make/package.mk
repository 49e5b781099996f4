# make install    to PREFIX (/usr/local), under DESTDIR
# make tarball    build/tarn-VERSION-linux-ARCH.tar.gz, which runs from any folder
# make deb        build/tarn_VERSION_ARCH.deb
# make packages   tests all three, as a user who is not root

PREFIX ?= /usr/local
VERSION = $(shell sed -n 's/.*TARN_VERSION "\(.*\)"/\1/p' src/base/version.h)
STAGE = $(OUT)/stage
LINK_LIBRARY = mkdir -p $(@D) && \
	$(COMPILE) -shared -Wl,-soname,libtarn.so.0,--gc-sections -o $@ $^ $(LIBRARIES)

$(OUT)/libtarn.so.0: $(LIBRARY_OBJECTS)
	@echo "link $@" && $(LINK_LIBRARY)

# What is installed finds its libraries from its own place. Unlike DT_RUNPATH, DT_RPATH also serves
# the libraries' own needs.
$(OUT)/installed/%: private RUN_PATH = -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/tarn'

$(OUT)/installed/tarn: $(PROGRAM_OBJECTS)
	@mkdir -p $(@D) && $(COMPILE) -o $@ $^ $(LIBRARIES)

$(OUT)/installed/libtarn.so.0: $(LIBRARY_OBJECTS)
	@$(LINK_LIBRARY)

build/duckdb/LICENSE: | build/duckdb/include/duckdb.h
	test -e $@ || scripts/fetch-duckdb build/duckdb

.PHONY: stage install uninstall tarball deb packages
stage: $(OUT)/installed/tarn $(OUT)/installed/libtarn.so.0 $(DUCKDB_ROOT)/LICENSE
	@packaging/stage $(VERSION) $(OUT)/installed $(DUCKDB_ROOT) $(DAGRE_ROOT) $(STAGE)

install: stage
	mkdir -p '$(DESTDIR)$(PREFIX)' && cp -R --remove-destination $(STAGE)/. '$(DESTDIR)$(PREFIX)'

uninstall: stage
	cd $(STAGE) && find . ! -type d -printf '$(DESTDIR)$(PREFIX)/%P\0' | xargs -0 rm -f
	rm -rf '$(DESTDIR)$(PREFIX)/lib/tarn' '$(DESTDIR)$(PREFIX)/share/doc/tarn'

tarball: stage
	@packaging/tarball $(VERSION) $(STAGE) $(OUT)

deb: stage | setup-deb
	@packaging/deb $(VERSION) $(STAGE) $(OUT)

packages: tarball deb | setup-test
	$(PYTHON) -m pytest -q tests/packages
