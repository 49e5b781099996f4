# make browser    the report, in headless Chromium
# make format-report  formats the report's CSS and JavaScript

DAGRE_ROOT ?= build/dagre
REPORT_PAGE = src/report/page
REPORT_STYLES = $(sort $(wildcard $(REPORT_PAGE)/*.css))
# The scripts share one scope, and main.js starts them.
REPORT_SCRIPTS = $(sort $(filter-out %/main.js,$(wildcard $(REPORT_PAGE)/*.js))) $(REPORT_PAGE)/main.js

# A compiler cache cannot see the files that the assembler embeds, so it is given their checksum.
REPORT_EMBEDDED = $(REPORT_PAGE)/page.html build/report/page.css build/report/page.js
$(OUT)/objects/src/report/report.o: $(REPORT_EMBEDDED)
$(OUT)/objects/src/report/report.o: LANGUAGE += -DPAGE_SUM='$(shell cat $(REPORT_EMBEDDED) | cksum)'

build/dagre/dagre.min.js: | setup-build
	scripts/fetch-dagre build/dagre

build/report/page.css: $(REPORT_STYLES)
	@mkdir -p $(@D) && cat $^ >$@.$$$$ && mv $@.$$$$ $@

# Each page is a copy of dagre, so it carries the licence. The source map would be a request.
build/report/page.js: $(DAGRE_ROOT)/dagre.min.js $(REPORT_SCRIPTS)
	@mkdir -p $(@D) && { echo '/* dagre' && cat $(DAGRE_ROOT)/LICENSE && echo '*/' && \
		grep -v '^//# sourceMappingURL' $< && cat $(REPORT_SCRIPTS); } >$@.$$$$ && mv $@.$$$$ $@

.PHONY: browser lint-report format-report
browser: $(OUT)/tarn | setup-browser
	TARN=$(OUT)/tarn $(PYTHON) -m pytest -q tests/browser

PRETTIER = npx --yes --loglevel=error prettier@3.10.3 --print-width 100 --tab-width 4 --log-level warn

lint: lint-report
lint-report: | setup-lint
	$(PRETTIER) --check $(REPORT_STYLES) $(REPORT_SCRIPTS)

format-report:
	$(PRETTIER) --write $(REPORT_STYLES) $(REPORT_SCRIPTS)
