#version 330

// The renderer switches these, so that a feature costs nothing while it is off.
#define TILES 0
#define PICTURE 0
#define TINT 0
#define GRID 0
#define LIGHT 0

uniform usampler2D layers;  // four tiles a texel; each four layers have rows of their own
uniform usampler2D values, tints;
uniform sampler2D atlas, picture, palette, tint_palette, light;
uniform int tile_size;
uniform int depth;         // how many such fours there are
uniform int shifted;       // a bit for each layer of corner tiles, which lie half a cell up and left
uniform vec3 backdrop;
uniform float pixel;       // in cells
uniform vec4 grid_color;
uniform vec4 light_box;    // left, top, width and height, in cells

in vec2 place;
out vec4 color;

ivec2 cell_of(usampler2D layer, vec2 point) {
    return clamp(ivec2(point), ivec2(0), textureSize(layer, 0) - 1);
}

vec4 paint(usampler2D layer, sampler2D colors) {
    return texelFetch(colors, ivec2(texelFetch(layer, cell_of(layer, place), 0).r, 0), 0);
}

vec3 over(vec3 below, vec4 above) {
    return mix(below, above.rgb, above.a);
}

vec3 lay(vec3 below, uint id, ivec2 within) {
    if (id == 0xFFFFu) return below;
    return over(below, texelFetch(atlas, ivec2(id & 63u, id >> 6) * tile_size + within, 0));
}

vec3 tiles() {
    ivec2 size = textureSize(layers, 0) / ivec2(1, depth);
    vec2 point = clamp(place, vec2(0.0), vec2(size) - 1.001);
    ivec2 within = ivec2(fract(point) * float(tile_size)), within_corner = ivec2(fract(point + 0.5) * float(tile_size));
    vec3 shown = backdrop;
    for (int four = 0; four < depth; four++) {
        ivec2 start = ivec2(0, four * size.y);
        uvec4 ids = texelFetch(layers, start + ivec2(point), 0), corner_ids = ids;
        int corners = shifted >> 4 * four & 15;
        if (corners != 0) corner_ids = texelFetch(layers, start + ivec2(point + 0.5), 0);
        for (int part = 0; part < 4; part++) {
            bool corner = (corners >> part & 1) != 0;
            shown = lay(shown, corner ? corner_ids[part] : ids[part], corner ? within_corner : within);
        }
    }
    return shown;
}

void main() {
#if PICTURE
    ivec2 size = textureSize(picture, 0), spot = clamp(ivec2(place * float(tile_size)), ivec2(0), size - 1);
    vec3 shown = texelFetch(picture, ivec2(spot.x, size.y - 1 - spot.y), 0).rgb;
#elif TILES
    vec3 shown = tiles();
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
