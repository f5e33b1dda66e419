#!/usr/bin/env bash
# Say where an item stands and which stage is next. Writes nothing.
# Usage: status.sh ITEM
source "${BASH_SOURCE[0]%/*}/lib.sh"

whole() { read_item | round-plan next; }

stage "$@"
