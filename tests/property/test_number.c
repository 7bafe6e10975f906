/* Numbers as text, against the C library's correctly rounded conversions. */
#include "support/support.h"

#include "base/number.h"

#include <float.h>
#include <stdlib.h>

static int significant_digits(const char *text) {
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; *text && *text != 'e'; text++)
        if (g_ascii_isdigit(*text) && (digits->len || *text != '0'))
            g_string_append_c(digits, *text);
    while (digits->len && digits->str[digits->len - 1] == '0')
        digits->len--;
    return (int)digits->len;
}

static void check_exact(double value) {
    NumberText out;
    const char *text = number_exact(&out, value);
    if (strtod(text, NULL) != value || strlen(text) > LONGEST_NUMBER)
        fail_msg("%a was written as %s", value, text);
    int digits = significant_digits(text);
    char other[40];
    g_snprintf(other, sizeof other, "%.*g", digits - 1, value);
    if (digits > 1 && strtod(other, NULL) == value)
        fail_msg("%s would have done for %s", other, text);
    g_snprintf(other, sizeof other, "%.15g", value);
    if (isnormal(value))
        assert_string_equal(number_label(&out, value), other);
}

static void exact_text_is_shortest_and_reads_back(void **state) {
    (void)state;
    Random random = random_stream(1, 0);
    for (int i = 0; i < 40000; i++) {
        uint64_t bits = random_bits(&random);
        double any;
        memcpy(&any, &bits, sizeof any);
        if (isfinite(any))
            check_exact(any);
        double power = pow(10, random_below(&random, 22));
        check_exact((random_uniform(&random) - 0.5) * 1e17 / power / power);
        check_exact((random_below(&random, 1000000) + 1.0) / power);
        check_exact((double)(random_bits(&random) >> random_below(&random, 64)));
    }
}

static void so_it_is_beside_powers_of_two_and_ten(void **state) {
    (void)state;
    for (int exponent = -1073; exponent <= 1023; exponent++) {
        double powers[] = {ldexp(1, exponent), pow(10, exponent / 3.5 - fmod(exponent / 3.5, 1))};
        for (size_t i = 0; i < 2; i++) {
            check_exact(powers[i]);
            check_exact(nextafter(powers[i], 0));
            check_exact(-nextafter(powers[i], INFINITY));
        }
    }
    check_exact(DBL_MAX);
}

static void check_rounding(double value) {
    char other[64];
    for (int decimals = 0; decimals <= 18; decimals++) {
        g_snprintf(other, sizeof other, "%.*f", decimals, value);
        bool signed_zero = *other == '-' && !strpbrk(other, "123456789");
        assert_string_equal(number_fixed(&(NumberText){0}, value, decimals), other + signed_zero);
    }
    for (int digits = 1; digits <= 17; digits++) {
        g_snprintf(other, sizeof other, "%.*e", digits - 1, value);
        int decimals = significant_digits(other) - 1 - (int)strtol(strchr(other, 'e') + 1, NULL, 10);
        assert_int_equal(number_decimals(value, digits), MAX(decimals, 0));
    }
}

/* Among them are exact ties, numbers just off a tie, and numbers just below a power of ten. */
static void rounding_is_that_of_printf(void **state) {
    (void)state;
    Random random = random_stream(2, 0);
    for (int i = 0; i < 2000; i++) {
        double power = pow(10, random_below(&random, 40) - 24.0);
        check_rounding((random_uniform(&random) - 0.5) * power);
        check_rounding(ldexp(1 + random_below(&random, 4000), -(int)random_below(&random, 16)));
        check_rounding((random_below(&random, 1000) + 0.5) / 1000);
        check_rounding(power * (1 - random_below(&random, 12) * DBL_EPSILON));
    }
}

static void last_bits_do_not_decide_a_tie(void **state) {
    (void)state;
    Random random = random_stream(3, 0);
    for (int i = 0; i < 2000; i++) {
        int decimals = (int)random_below(&random, 8);
        char typed[64], want[64];
        g_snprintf(typed, sizeof typed, "%s%u5e-%d", i % 2 ? "-" : "", 1 + random_below(&random, 99999),
                   decimals + 1);
        double tie = strtod(typed, NULL), noise = (random_uniform(&random) - 0.5) * 1e-13;
        g_snprintf(want, sizeof want, "%.*f", decimals, tie);
        assert_string_equal(number_fixed(&(NumberText){0}, tie * (1 + noise), decimals), want);
    }
}

static void forms_are_those_of_printf(void **state) {
    (void)state;
    static const struct {
        double value;
        const char *text;
    } cases[] = {{-0.0, "0"},        {120, "120"},
                 {1e8, "100000000"}, {-0.0001, "-0.0001"},
                 {1e-5, "1e-05"},    {0.1 + 0.2, "0.30000000000000004"},
                 {1e15, "1e+15"},    {1234567890123456, "1.234567890123456e+15"},
                 {5e-324, "5e-324"}, {-INFINITY, "-Inf"},
                 {NAN, "NA"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(number_exact(&(NumberText){0}, cases[i].value), cases[i].text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_text_is_shortest_and_reads_back),
        cmocka_unit_test(so_it_is_beside_powers_of_two_and_ten),
        cmocka_unit_test(rounding_is_that_of_printf),
        cmocka_unit_test(last_bits_do_not_decide_a_tie),
        cmocka_unit_test(forms_are_those_of_printf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
