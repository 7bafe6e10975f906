#include "io/delimited/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { SNIFFED = 4096, SMALLEST_MAPPED = 256 << 10, CHUNK = 4 << 20 };

static const Text no_text = {0};

static char *new_block(Context *ctx, char *old, size_t room) {
    return mem_resize(ctx, old, TEXT_MARGIN + room + 1 + TEXT_MARGIN, 1);
}

/* Puts line feeds in the margins, and after the last line. */
static Text frame(char *block, size_t mapped, char *start, size_t length) {
    memset(start - TEXT_MARGIN, '\n', TEXT_MARGIN);
    memset(start + length, '\n', 1 + TEXT_MARGIN);
    return (Text){block, mapped, start, start + length + (start[(ptrdiff_t)length - 1] != '\n')};
}

void text_clear(Text *text) {
    if (text->mapped)
        munmap(text->block, text->mapped);
    else
        mem_free(text->block);
}

static bool starts_with(const char *bytes, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static const char *encoding_of(const Reading *reading, const char *bytes, size_t length) {
    if (reading->options.encoding)
        return reading->options.encoding;
    return starts_with(bytes, length, "\xff\xfe") || starts_with(bytes, length, "\xfe\xff") ? "UTF-16" : NULL;
}

static bool looks_like_text(const Reading *reading, const char *bytes, size_t length) {
    static const struct {
        const char *mark, *way_out;
    } kinds[] = {
        {"PK\3\4", "it is a zip file: name it .xlsx if it is a workbook, or else unpack it"},
        {"\xd0\xcf\x11\xe0", "if it is an old Excel workbook, save it as .xlsx"},
        {"\x1f\x8b", "it is packed with gzip, so its name must end in .gz"},
        {"", "quadrat reads text, .xlsx, .sav, .dta and .sas7bdat. For UTF-16 without its mark, add "
             "encoding=\"UTF-16LE\""},
    };
    if (encoding_of(reading, bytes, length) || !memchr(bytes, '\0', MIN(length, SNIFFED)))
        return true;
    size_t kind = 0;
    while (!starts_with(bytes, length, kinds[kind].mark))
        kind++;
    return refuse(reading->ctx, "%s is a binary file, not text; %s", reading->name, kinds[kind].way_out);
}

/* g_convert would do, but it aborts when memory runs out. */
static Text convert(Reading *reading, char *bytes, size_t length, const char *encoding) {
    GIConv converter = g_iconv_open("UTF-8", encoding);
    if (converter == (GIConv)-1) {
        refuse(reading->ctx,
               "there is no encoding `%s`; usual ones are windows-1252, latin1, macintosh and UTF-16LE",
               encoding);
        return no_text;
    }
    size_t room = 4 * length;
    char *block = new_block(reading->ctx, NULL, room);
    char *next = block ? block + TEXT_MARGIN : NULL;
    bool converted = block && g_iconv(converter, &bytes, &length, &next, &room) != (gsize)-1;
    g_iconv_close(converter);
    Text text = block ? frame(block, 0, block + TEXT_MARGIN, (size_t)(next - block) - TEXT_MARGIN) : no_text;
    if (converted || !block)
        return text;
    refuse(reading->ctx, "line %zu of %s is not %s text; name the right one with encoding=",
           text_line(reading, &text, next), reading->name, encoding);
    text_clear(&text);
    return no_text;
}

/* Takes over the text, whose last line end may not be one of its `length` bytes. */
static Text decode(Reading *reading, Text raw, size_t length) {
    const char *encoding = encoding_of(reading, raw.start, length);
    Text text = encoding ? convert(reading, (char *)raw.start, length, encoding) : raw;
    if (encoding)
        text_clear(&raw);
    if (encoding && !reading->options.encoding)
        reading_guess(reading, "the UTF-16 encoding");
    for (; text.block && starts_with(text.start, 3, "\uFEFF"); text.start += 3)
        memset((char *)text.start, '\n', 3);
    return text;
}

/* Into memory of its own, so that nothing done to the file afterwards matters. */
static Text copy_file(Reading *reading, int descriptor, size_t size) {
    mem_auto char *block = new_block(reading->ctx, NULL, size);
    if (!block)
        return no_text;
    char *start = block + TEXT_MARGIN;
    for (size_t length = 0; length < size;) {
        ssize_t got = pread(descriptor, start + length, MIN(size - length, CHUNK), (off_t)length);
        if (got <= 0)
            refuse(reading->ctx, "cannot read %s: %s; try again", reading->name,
                   got ? g_strerror(errno) : "it was shortened while it was being read");
        if (got <= 0 || !context_continue(reading->ctx))
            return no_text;
        length += (size_t)got;
    }
    return looks_like_text(reading, start, size)
               ? decode(reading, frame(g_steal_pointer(&block), 0, start, size), size)
               : no_text;
}

/* Touching a mapped page that its file has lost kills the process. Under a lease, a writer waits until the
 * file is closed. Its coming is announced by a signal that is ignored. */
static bool hold_off_writers(int descriptor, size_t size) {
#ifdef F_SETLEASE
    struct stat status;
    return fcntl(descriptor, F_SETSIG, SIGURG) == 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0 &&
           fstat(descriptor, &status) == 0 && (size_t)status.st_size == size;
#else
    return false;
#endif
}

/* A large file is mapped between pages that hold the margins: a copy would cost a fifth of the reading. */
Text text_from_file(Reading *reading, int descriptor, size_t size) {
    if (size < SMALLEST_MAPPED || !hold_off_writers(descriptor, size))
        return copy_file(reading, descriptor, size);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t mapped = size + 3 * page;
    char *block =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        return copy_file(reading, descriptor, size);
    char *start = mmap(block + page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE,
                       descriptor, 0);
    if (start != MAP_FAILED && looks_like_text(reading, start, size))
        return decode(reading, frame(block, mapped, start, size), size);
    munmap(block, mapped);
    return start == MAP_FAILED ? copy_file(reading, descriptor, size) : no_text;
}

static Text drain(Reading *reading, gzFile stream) {
    mem_auto char *block = NULL;
    size_t length = 0;
    for (size_t room = 0, got = 1; got > 0; length += got) {
        if (length == room) {
            char *larger = new_block(reading->ctx, block, room = MAX(2 * room, 16 * SNIFFED));
            if (!larger)
                return no_text;
            block = larger;
        }
        got = gzfread(block + TEXT_MARGIN + length, 1, MIN(room - length, CHUNK), stream);
        z_off_t packed = gzdirect(stream) ? -1 : gzoffset(stream); /* a pipe cannot tell */
        if (!context_continue(reading->ctx) ||
            (length == 0 && !looks_like_text(reading, block + TEXT_MARGIN, got)) ||
            (packed >= 0 && !reading_may_unpack(reading, (size_t)packed, length + got)))
            return no_text;
    }
    int fault;
    gzerror(stream, &fault);
    char *start = block + TEXT_MARGIN;
    if (fault == Z_OK)
        return decode(reading, frame(g_steal_pointer(&block), 0, start, length), length);
    refuse(reading->ctx, "cannot read %s: %s; get a fresh copy", reading->name,
           fault == Z_ERRNO       ? g_strerror(errno)
           : fault == Z_BUF_ERROR ? "it is cut short"
                                  : "it is damaged");
    return no_text;
}

Text text_from_stream(Reading *reading, int descriptor) {
    gzFile stream = gzdopen(dup(descriptor), "rb");
    if (!stream) {
        refuse(reading->ctx, "cannot read %s: %s; check its permissions", reading->name, g_strerror(errno));
        return no_text;
    }
    gzbuffer(stream, 32 * SNIFFED);
    Text text = drain(reading, stream);
    gzclose(stream);
    return text;
}

Text text_from_memory(Reading *reading, const char *bytes, size_t length) {
    char *block = new_block(reading->ctx, NULL, length);
    if (!block)
        return no_text;
    memcpy(block + TEXT_MARGIN, bytes, length);
    return decode(reading, frame(block, 0, block + TEXT_MARGIN, length), length);
}

static bool ends_line(const char *at) {
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

const char *text_next_line(const Text *text, const char *at) {
    while (at < text->end && !ends_line(at))
        at++;
    return MIN(at + 1, text->end);
}

size_t text_line(const Reading *reading, const Text *text, const char *at) {
    size_t line = reading->lines_before + 1;
    for (const char *byte = text->start; byte < at; byte++)
        line += ends_line(byte);
    return line;
}

bool text_check(const Reading *reading, const Text *text, const char *end) {
    const char *bad;
    if (g_utf8_validate_len(text->start, (size_t)(end - text->start), &bad))
        return true;
    if (*bad == '\0')
        return refuse(reading->ctx,
                      "line %zu of %s holds a zero byte; the file is damaged, or needs another encoding=",
                      text_line(reading, text, bad), reading->name);
    return refuse(
        reading->ctx,
        "line %zu of %s is not UTF-8 text; name its encoding, as in encoding=\"windows-1252\" for a "
        "file from Excel on Windows",
        text_line(reading, text, bad), reading->name);
}
