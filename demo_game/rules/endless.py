"""An endless world as terrain. It comes in blocks, which are ordered well before the player can see them."""

import math
from concurrent.futures import Executor, Future
from functools import lru_cache

import cavegen
from cavegen import Cave, Recipe, Thing
from demo_game.rules.terrain import SIGHT, Block, Box, Key, Terrain
from demo_game.rules.things import SAFE_STEPS, Item, items_of, scatter_things

BLOCK = 64  # cells a side
CELLS_A_DEPTH = 200
NEEDED = SIGHT + 4  # cells on each side of the player, who moves less than 4 in a frame
_AHEAD = NEEDED + 2 * BLOCK  # cells on each side that are ordered
_KEPT = 16  # blocks; farther ones are forgotten


@lru_cache(maxsize=1)
def world_of(recipe: Recipe, seed: int | str) -> "cavegen.World":
    """One world for all the blocks of a run, so that they share its cache of chunks."""
    return cavegen.World(recipe, seed, border=0)  # so that a block can be dug up to its edge


def depth_at(spawn: tuple[float, ...], x: float, y: float) -> int:
    """A world has no stairs: it grows harder with the distance from spawn."""
    return 1 + int(math.dist(spawn, (x, y)) / CELLS_A_DEPTH)


def make_block(recipe: Recipe, seed: int | str, key: Key) -> Block:
    """A block, which depends on nothing but these three."""
    world, left, top = world_of(recipe, seed), key[0] * BLOCK, key[1] * BLOCK
    cave = world.cave(left, top, BLOCK, BLOCK)
    bare, depth = Cave(cave.walls, seed=f"{seed}/{key}"), min(depth_at(world.spawn, left, top), 8)
    local = [*cave.things, *(scatter_things(bare, depth, cave.things) if bare.has_room else ())]
    items = items_of(Thing(each.name, left + each.x, top + each.y, each.properties, each.solid) for each in local)
    kept = [i.thing for i in items if i.kind != "creature" or math.dist((i.x, i.y), world.spawn) > SAFE_STEPS]
    return Block(cave, kept)


def keys_around(x: float, y: float, reach: int) -> list[Key]:
    """The blocks within `reach` cells of a point, the nearest first."""
    keys = Box.around(x, y, reach, reach).keys(BLOCK, BLOCK)
    return sorted(keys, key=lambda key: math.dist(key, (x / BLOCK - 0.5, y / BLOCK - 0.5)))


class EndlessTerrain(Terrain):
    """The blocks near the player. It starts with those in `blocks`, and `worker` makes the rest."""

    def __init__(self, recipe: Recipe, seed: int | str, blocks: dict[Key, Block], worker: Executor) -> None:
        super().__init__(next(iter(blocks.values())).cave)
        self._recipe, self._seed, self._worker = recipe, seed, worker
        self._blocks: dict[Key, Block | Future[Block]] = dict(blocks)

    def is_ready(self, x: float, y: float) -> bool:
        """See `Terrain`."""
        blocks = map(self._order, keys_around(x, y, NEEDED))
        return all(isinstance(block, Block) or block.done() for block in blocks)

    def visit(self, x: float, y: float) -> list[Item]:
        """See `Terrain`."""
        for key in keys_around(x, y, _AHEAD):
            self._order(key)
        here = (x // BLOCK, y // BLOCK)
        self._blocks = {key: block for key, block in self._blocks.items() if math.dist(key, here) < _KEPT}
        return [item for key in keys_around(x, y, SIGHT) for item in self._block(key).items]

    def _order(self, key: Key) -> Block | Future[Block]:
        if key not in self._blocks:
            self._blocks[key] = self._worker.submit(make_block, self._recipe, self._seed, key)
        return self._blocks[key]

    def _block(self, key: Key) -> Block:
        block = self._order(key)
        return block if isinstance(block, Block) else block.result()
