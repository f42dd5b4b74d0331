#version 330

uniform sampler2D canvas;

in vec2 place;  // in the canvas's pixels
out vec4 color;

void main() {
    color = texelFetch(canvas, ivec2(place), 0);
}
