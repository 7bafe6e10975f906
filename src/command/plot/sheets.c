/* Reads the columns of a plot that shows many at once. */
#include "plot/sheets.h"
#include "command/columns.h"
#include "command/plot/request.h"

static bool read_sheet(Request *request, SheetKind kind) {
    static const char *const of_axes[] = {"log", "xlim", "ylim", "xlabel", "ylabel"};
    Call call = *request->call;
    for (size_t i = 0; i < G_N_ELEMENTS(of_axes); i++)
        if (option_given(&call, of_axes[i]))
            return refuse_at(
                call.ctx, option_span(&call, of_axes[i]),
                "`plot %s` has no one pair of axes, so it takes no `%s`; use expressions such as "
                "log(x), and `if`",
                request->kind->name, of_axes[i]);
    call.arguments += request->first;
    call.argument_count -= request->first;
    const Table *data = chosen_numbers(&call);
    Cases cases;
    return data && request_cases(request, &call.scope, &cases) &&
           plot_sheet(&request->plot, kind, data, cases);
}

bool read_pairs(Request *request) {
    return read_sheet(request, SHEET_PAIRS);
}

bool read_heatmap(Request *request) {
    return read_sheet(request, SHEET_HEATMAP);
}

bool read_stars(Request *request) {
    return read_sheet(request, SHEET_STARS);
}

bool read_faces(Request *request) {
    return read_sheet(request, SHEET_FACES);
}
