EXTENSION = snowflake
MODULE_big = snowflake
PGFILEDESC = "snowflake - 64-bit time-ordered keys, unique across servers"

# The sources may lie elsewhere than the build (make -f).
here := $(dir $(firstword $(MAKEFILE_LIST)))
sources = $(sort $(patsubst $(here)%,%,$(wildcard $(here)$(1))))

EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(here)snowflake.control)

OBJS = snowflake.o $(patsubst %.c,%.o,$(call sources,src/*.c))
DATA_built = snowflake--$(EXTVERSION).sql

REGRESS = $(patsubst sql/%.sql,%,$(call sources,sql/*.sql))
REGRESS_OPTS = --inputdir=$(here) --load-extension=snowflake

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc): $(call sources,src/*.h) | objdir

.PHONY: objdir
objdir:
	@$(MKDIR_P) src

$(DATA_built): $(call sources,src/sql/*.sql)
	cat $^ > $@

# Packages.  Files that must state the version are filled in from templates.

# PGXN wants three numbers.
version_numbers = $(subst ., ,$(EXTVERSION)) 0 0
SEMVER = $(word 1,$(version_numbers)).$(word 2,$(version_numbers)).$(word 3,$(version_numbers))
RELEASE_DATE = $(shell git log -1 --format=%cD 2>/dev/null || date -R -r snowflake.control)
DIST = $(EXTENSION)-$(EXTVERSION)

.PHONY: dist deb META.json debian/changelog

META.json debian/changelog: %: %.in
	sed -e 's/@VERSION@/$(EXTVERSION)/' -e 's/@SEMVER@/$(SEMVER)/' -e 's/@DATE@/$(RELEASE_DATE)/' $< > $@

# The tracked files as they are now; "git stash create" changes none of them.
# It fails on a file that was only touched, unless the index is refreshed first.
dist: META.json
	git status --porcelain >/dev/null
	edited=$$(git stash create) && \
	git archive --prefix=$(DIST)/ --add-file=META.json -o $(DIST).zip $${edited:-HEAD}

# Writes the packages to the parent folder.
deb: debian/changelog
	pg_buildext updatecontrol
	dpkg-buildpackage --no-sign
