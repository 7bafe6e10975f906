#!/bin/sh
# command_table.sh FILE...: writes the command table, from the declarations in the files.
set -eu
names=$(sed -n 's/^const Command \([a-z_0-9]*\) = .*/\1/p' "$@" | LC_ALL=C sort)
echo '#include "command/session.h"'
for name in $names; do echo "extern const Command $name;"; done
echo 'const Command *const all_commands[] = {'
for name in $names; do echo "&$name,"; done
echo 'NULL};'
