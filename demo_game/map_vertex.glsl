#version 330

uniform vec4 corners;  // left, top, right and bottom of the quad on screen, from -1 to 1
uniform vec4 cells;    // the same corners on the map

in vec2 in_uv;
out vec2 place;

void main() {
    gl_Position = vec4(mix(corners.xy, corners.zw, in_uv), 0.0, 1.0);
    place = mix(cells.xy, cells.zw, in_uv);
}
