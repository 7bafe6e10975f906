#include "command/multivar/permutations.h"

#include "frame/factor.h"

bool permutations_read(Call *call, size_t rows, const Variable *strata, Permutations *permutations) {
    size_t count = (size_t)option_number(call, "permutations");
    *permutations = (Permutations){one_group(rows), count, random_bits(call->scope.random)};
    const char *within = "";
    if (strata) {
        if (strata->width != 1)
            return refuse_at(call->ctx, strata->span, "`strata` is one column; join several with paste()");
        const Column *blocks = column_keep(call->arena, factor_of(call->ctx, strata->columns[0]));
        if (!blocks)
            return false;
        permutations->strata = (Grouping){rows, (size_t)blocks->levels->count, blocks->codes};
        if (permutations->strata.count == rows)
            return refuse_at(call->ctx, strata->span,
                             "`%s` is different in every row, so no two rows can change places; give the "
                             "column that names the blocks",
                             strata->name);
        within = arena_printf(call->arena, " within %s", strata->name);
    }
    result_number(call->result, "permutations", (double)count);
    result_say(call->result, "%zu rows, %zu permutation%s%s", rows, count, text_plural(count), within);
    return true;
}
