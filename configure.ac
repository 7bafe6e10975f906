AC_INIT([quadrat], [0.1.0])
AC_CONFIG_SRCDIR([ui/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O3 -g1}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
AC_OPENMP
AC_PATH_PROG([PYTHON], [python3], [python3])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Its OpenMP build may be called from several threads, and starts none of its own. Debian keeps that one here.
export PKG_CONFIG_PATH="${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}/usr/lib/$($CC -dumpmachine)/openblas-openmp/pkgconfig"
dnl OpenBLAS comes first, so that GSL's calls find its CBLAS and not GSL's own slow one.
PKG_CHECK_MODULES([CORE], [openblas glib-2.0 >= 2.72 gsl libRmath jansson md4c zlib libarchive expat cairo libpng >= 1.6.22])
AC_CHECK_LIB([readstat], [readstat_parser_init], [CORE_LIBS="$CORE_LIBS -lreadstat"],
  [AC_MSG_ERROR([ReadStat is needed])])
AC_CHECK_HEADER([suitesparse/cholmod.h], [], [AC_MSG_ERROR([CHOLMOD, from SuiteSparse, is needed])])
dnl Shared, CHOLMOD loads eight more libraries and slows every start by a tenth; so it is static where it can be.
cholmod_needs="-l:libamd.a -l:libcamd.a -l:libcolamd.a -l:libccolamd.a -l:libsuitesparseconfig.a -l:libmetis.so.5 -l:libgomp.so.1"
AC_CHECK_LIB([:libcholmod.a], [cholmod_l_factorize], [CORE_LIBS="-l:libcholmod.a $cholmod_needs $CORE_LIBS"],
  [AC_CHECK_LIB([cholmod], [cholmod_l_factorize], [CORE_LIBS="$CORE_LIBS -lcholmod"],
     [AC_MSG_ERROR([CHOLMOD, from SuiteSparse, is needed])])],
  [$cholmod_needs $CORE_LIBS $OPENMP_CFLAGS -lm])
PKG_CHECK_MODULES([TERMINAL], [readline ncursesw])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
AC_CHECK_HEADER([lapack.h], [], [AC_MSG_ERROR([lapack.h, from LAPACKE, is needed])])

dnl Debian picks among OpenBLAS's builds at run time; keep to the one that is linked.
PKG_CHECK_VAR([OPENBLAS_LIBDIR], [openblas], [libdir])

AC_CACHE_CHECK([whether vector code can be chosen at run time], [quadrat_cv_target_clones],
  [AC_LINK_IFELSE([AC_LANG_PROGRAM(
     [[__attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) int f(void) { return 0; }]],
     [[return f();]])],
   [quadrat_cv_target_clones=yes], [quadrat_cv_target_clones=no])])
AS_IF([test "$quadrat_cv_target_clones" = yes],
  [AC_DEFINE([HAVE_TARGET_CLONES], [1], [Define if functions can be compiled for several x86-64 levels.])])

dnl QUADRAT_FLAGS_IF_ACCEPTED(VARIABLE, FLAGS): an object compiled with them must also link as the tests do.
AC_DEFUN([QUADRAT_FLAGS_IF_ACCEPTED],
  [AC_CACHE_CHECK([whether $CC accepts $2], [quadrat_cv_$1],
     [saved_CFLAGS=$CFLAGS
      CFLAGS="$CFLAGS -Werror $2"
      quadrat_cv_$1=no
      AC_COMPILE_IFELSE([AC_LANG_PROGRAM()],
        [AS_IF([$CC $CFLAGS $LDFLAGS -fno-lto conftest.$OBJEXT -o conftest$EXEEXT 2>&AS_MESSAGE_LOG_FD],
           [quadrat_cv_$1=yes])])
      CFLAGS=$saved_CFLAGS])
   AS_IF([test "$quadrat_cv_$1" = yes], [AC_SUBST([$1], ["$2"])])])

dnl GCC clears and copies a middling struct with a string instruction, which takes longer to start than a call.
QUADRAT_FLAGS_IF_ACCEPTED([TUNING_CFLAGS], [-mstringop-strategy=libcall])
dnl Fat objects hold machine code too, so the tests link without this step.
QUADRAT_FLAGS_IF_ACCEPTED([LTO_CFLAGS], [-flto=auto -ffat-lto-objects])

AC_CHECK_LIB([mvec], [_ZGVeN8v_exp], [], [], [-lm])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
