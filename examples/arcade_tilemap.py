"""Walk from spawn to exit with the arrow keys, in a Tiled map that arcade loads by itself.

python examples/arcade_tilemap.py            a new cave
python examples/arcade_tilemap.py level.tmx  one that cavegen saved
"""

import sys
import tempfile
from pathlib import Path

import arcade
from arcade import key

import cavegen

SPEED = 2  # pixels a frame
ZOOM = 2


class Game(arcade.Window):
    """A player who collides with the layer of walls."""

    def __init__(self, path: Path) -> None:
        super().__init__(960, 540, "Find the stairs")
        level = arcade.load_tilemap(path, layer_options={"walls": {"use_spatial_hash": True}})
        self.scene = arcade.Scene.from_tilemap(level)
        art = cavegen.Tileset.builtin()
        for point in level.object_lists["things"]:
            marker = arcade.Sprite(arcade.Texture(art.sprite(point.name, level.tile_width)))
            marker.position = point.shape
            self.scene.add_sprite(point.name, marker)

        self.player = arcade.SpriteCircle(level.tile_width // 2 - 1, arcade.color.WHITE)
        self.player.position = self.scene["spawn"][0].position
        self.scene.add_sprite("player", self.player)
        self.physics = arcade.PhysicsEngineSimple(self.player, self.scene["walls"])
        self.camera = arcade.Camera2D(position=self.player.position, zoom=ZOOM)
        self.held: set[int] = set()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        """Start to move."""
        self.held.add(symbol)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        """Stop."""
        self.held.discard(symbol)

    def on_update(self, delta_time: float) -> None:
        """Move the player, and end at the exit."""
        self.player.change_x = SPEED * ((key.RIGHT in self.held) - (key.LEFT in self.held))
        self.player.change_y = SPEED * ((key.UP in self.held) - (key.DOWN in self.held))
        self.physics.update()
        self.camera.position = self.player.position
        if self.player.collides_with_list(self.scene["exit"]):
            print("You found the exit.")
            self.close()

    def on_draw(self) -> None:
        """Draw the layers with crisp pixels."""
        self.clear()
        with self.camera.activate():
            self.scene.draw(pixelated=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1] if len(sys.argv) > 1 else f"{folder}/level.tmx")
        if len(sys.argv) == 1:
            cavegen.generate("grotto", width=60, height=40).save(path)
        Game(path).run()
