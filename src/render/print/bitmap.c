#include "render/print/bitmap.h"

#include "base/memory.h"

#include <png.h>
#include <string.h>

/* From a word for each pixel to three bytes, in place. */
static void pack_row(uint8_t *row, size_t width) {
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel;
        memcpy(&pixel, row + x * sizeof pixel, sizeof pixel);
        row[3 * x] = (uint8_t)(pixel >> 16);
        row[3 * x + 1] = (uint8_t)(pixel >> 8);
        row[3 * x + 2] = (uint8_t)pixel;
    }
}

GBytes *bitmap_png(Context *ctx, cairo_surface_t *surface) {
    cairo_surface_flush(surface);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)cairo_image_surface_get_width(surface),
                       .height = (png_uint_32)cairo_image_surface_get_height(surface),
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    uint8_t *pixels = cairo_image_surface_get_data(surface);
    int stride = cairo_image_surface_get_stride(surface);
    for (size_t y = 0; y < image.height; y++)
        pack_row(pixels + y * (size_t)stride, image.width);
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    mem_auto uint8_t *bytes = mem_new(ctx, uint8_t, size);
    if (!bytes)
        return NULL;
    if (!png_image_write_to_memory(&image, bytes, &size, false, pixels, stride, NULL))
        return refuse_null(ctx, "the figure could not be written (%s); try a smaller `width` and `height`",
                           image.message);
    return g_bytes_new(bytes, size);
}
