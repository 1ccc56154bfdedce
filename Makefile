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
