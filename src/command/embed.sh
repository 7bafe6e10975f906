#!/bin/sh
# embed.sh ARRAY FILE...: writes C that holds the files, as a list for embedded.h.
set -eu
array=$1
shift
echo '#include "command/embedded.h"'
number=0
for file; do
    number=$((number + 1))
    echo "static const unsigned char file${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo "const Embedded ${array}[] = {"
number=0
for file; do
    number=$((number + 1))
    name=${file##*/}
    echo "{\"${name%.*}\", (const char *)file$number, sizeof file$number - 1},"
done
echo '{0}};'
