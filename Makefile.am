# ./bootstrap writes sources.am: every C file under src/, ui/ and tests/, and a program for each C test.
check_PROGRAMS =
include sources.am

AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir)/tests $(CORE_CFLAGS) $(TERMINAL_CFLAGS) $(CMOCKA_CFLAGS)
# Arithmetic is never fused or reordered: double-double sums, and the same bits on every processor, need that.
AM_CFLAGS = -std=c11 $(OPENMP_CFLAGS) $(TUNING_CFLAGS) -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(WERROR)
link_flags = -Wl,--as-needed -Wl,-rpath,$(OPENBLAS_LIBDIR)
AM_LDFLAGS = $(link_flags) -fno-lto
core_libs = libquadrat.a $(CORE_LIBS) -lm

noinst_LIBRARIES = libquadrat.a
libquadrat_a_SOURCES = $(library_sources)
nodist_libquadrat_a_SOURCES = generated/commands.c generated/pages.c generated/data_sets.c generated/lessons.c \
	generated/labs.c
ARFLAGS = cr

bin_PROGRAMS = quadrat
quadrat_SOURCES = $(ui_sources)
quadrat_LDADD = $(core_libs) $(TERMINAL_LIBS)
quadrat_LDFLAGS = $(link_flags) $(LTO_CFLAGS)

# A simulation spends its time in short calls among these files, so the program's link optimises them together.
# Taking in the rest gains nothing, and makes the link eight times as long.
small_work = base/% frame/% lang/% formula/% result/% \
	$(addprefix numeric/,crossprod draws factorise linalg lsq tall tiles) \
	$(addprefix model/,lm model range report response) \
	$(addprefix command/,call imputed options runner workspace data/edit data/let model/lm model/models) \
	$(addprefix command/session/,block repeat)
$(filter $(small_work:%=src/%.o),$(libquadrat_a_OBJECTS)): AM_CFLAGS += $(LTO_CFLAGS)

dist_man_MANS = ui/quadrat.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = ui/quadrat.bash

# The program holds its own copy of these; on disk they are for a lecturer to start from.
each_script = (cd $(srcdir) && find scripts -type f \( -name '*.qd' -o -name '*.csv' -o -name '*.md' \)) | \
	while read -r file; do
install-data-local:
	$(each_script) $(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
	  $(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit 1; done
uninstall-local:
	$(each_script) rm -f "$(DESTDIR)$(pkgdatadir)/$$file"; done

# From a clean copy of the source, with none of this build's settings.
deb: distdir
	cd $(distdir) && env -u MAKEFLAGS dpkg-buildpackage --build=binary --no-sign
	rm -rf $(distdir)
.PHONY: deb

pages = $(sort $(wildcard $(srcdir)/help/*.md $(srcdir)/scripts/data/*.md))
data_sets = $(sort $(wildcard $(srcdir)/scripts/data/*.csv))
labs = $(sort $(wildcard $(srcdir)/scripts/*.qd $(srcdir)/scripts/marking/*.qd))
lessons = $(sort $(wildcard $(srcdir)/scripts/lessons/*.qd))
command_sources = $(addprefix $(srcdir)/,$(filter src/command/%.c,$(library_sources)))
generate = $(AM_V_GEN)$(MKDIR_P) generated && $(SHELL)

generated/commands.c: src/command/command_table.sh $(command_sources) sources.am
	$(generate) $< $(command_sources) >$@.part && mv $@.part $@
generated/pages.c: src/command/embed.sh $(pages) help scripts/data
	$(generate) $< embedded_pages $(pages) >$@.part && mv $@.part $@
generated/data_sets.c: src/command/embed.sh $(data_sets) scripts/data
	$(generate) $< embedded_data_sets $(data_sets) >$@.part && mv $@.part $@
generated/labs.c: src/command/embed.sh $(labs) scripts scripts/marking
	$(generate) $< embedded_labs $(labs) >$@.part && mv $@.part $@
generated/lessons.c: src/command/embed.sh $(lessons) scripts/lessons
	$(generate) $< embedded_lessons $(lessons) >$@.part && mv $@.part $@
CLEANFILES = $(nodist_libquadrat_a_SOURCES)

check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES = $(test_support_sources)
LDADD = libtestsupport.a $(core_libs) $(CMOCKA_LIBS)

planted = mem_alloc mem_alloc0 mem_resize arena_reserve context_continue context_progress write fsync rename
tests_property_test_faults_LDFLAGS = $(AM_LDFLAGS) $(planted:%=-Wl,--wrap=%)

# Built by tests/fuzz/run, with clang.
EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

FUZZ_SECONDS = 900
fuzz:
	$(PYTHON) $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS)

FAULT_CASES = $(wildcard $(srcdir)/tests/reference/cases/*/*.qd)
faults: tests/property/test_faults$(EXEEXT)
	LC_ALL=C.UTF-8 tests/property/test_faults $(FAULT_CASES)

TEST_SEEDS = $(shell seq 3 12)
seeds: quadrat$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) status=0; for seed in $(TEST_SEEDS); do for test in invariance degenerate; do \
	  echo "$$test, seed $$seed"; TEST_SEED=$$seed $(PYTHON) $(srcdir)/tests/property/test_$$test.py || status=1; \
	done; done; exit $$status
.PHONY: fuzz faults seeds

TEST_EXTENSIONS = .qd .out .py
TESTS = $(check_PROGRAMS) $(script_tests)
AM_TESTS_ENVIRONMENT = export QUADRAT='$(abs_builddir)/quadrat' LC_ALL=C.UTF-8 PYTHONDONTWRITEBYTECODE=1 \
	PYTHONPATH='$(abs_srcdir)/tests/support';
QD_LOG_COMPILER = $(PYTHON) $(srcdir)/tests/reference/check ./quadrat
OUT_LOG_COMPILER = $(SHELL) $(srcdir)/tests/terminal/snapshot
PY_LOG_COMPILER = $(PYTHON)

EXTRA_DIST = bootstrap debian help scripts src/command/command_table.sh src/command/embed.sh
# Named in EXTRA_DIST, tests/ would bring with it the build's folder of that name, with its objects and logs.
dist-hook:
	cp -Rfp $(srcdir)/tests $(distdir)/
	chmod -R u+w $(distdir)/tests
	find $(distdir)/tests -name __pycache__ -prune -exec rm -r {} +
