#version 330

// The renderer switches these, so that a feature costs nothing while it is off.
#define TILES 0
#define TINT 0
#define GRID 0
#define LIGHT 0

uniform usampler2D floors, walls, values, tints;
uniform sampler2D atlas, palette, tint_palette, light;
uniform int tile_size;
uniform float wall_shift;  // corner tiles lie half a cell up and left
uniform float pixel;       // in cells
uniform vec4 grid_color;
uniform vec4 light_box;    // left, top, width and height, in cells

in vec2 place;
out vec4 color;

ivec2 cell_of(usampler2D layer, vec2 point) {
    return clamp(ivec2(point), ivec2(0), textureSize(layer, 0) - 1);
}

vec4 tile(usampler2D layer, vec2 point) {
    ivec2 cell = cell_of(layer, point);
    int id = int(texelFetch(layer, cell, 0).r);
    ivec2 within = clamp(ivec2((point - vec2(cell)) * float(tile_size)), 0, tile_size - 1);
    return texelFetch(atlas, ivec2(id & 31, id >> 5) * tile_size + within, 0);
}

vec4 paint(usampler2D layer, sampler2D colors) {
    return texelFetch(colors, ivec2(texelFetch(layer, cell_of(layer, place), 0).r, 0), 0);
}

vec3 over(vec3 below, vec4 above) {
    return mix(below, above.rgb, above.a);
}

void main() {
#if TILES
    vec3 shown = over(tile(floors, place).rgb, tile(walls, place + wall_shift));
#else
    vec3 shown = paint(values, palette).rgb;
#endif
#if TINT
    shown = over(shown, paint(tints, tint_palette));
#endif
#if GRID
    shown = over(shown, grid_color * vec4(1.0, 1.0, 1.0, any(lessThan(fract(place), vec2(pixel)))));
#endif
#if LIGHT
    shown *= 2.0 * texture(light, (place - light_box.xy) / light_box.zw).rgb;
#endif
    color = vec4(shown, 1.0);
}
