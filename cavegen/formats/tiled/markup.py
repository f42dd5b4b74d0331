"""Spells nodes of Tiled's JSON as XML."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Node = dict[str, Any]

NOT_IN_XML = "\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
LAYER_TAGS = {"tilelayer": "layer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
ITEM_TAGS = {
    "tiles": "tile", "objects": "object", "colors": "wangcolor", "wangtiles": "wangtile", "tilesets": "tileset",
    "chunks": "chunk", "properties": "property", "wangsets": "wangset",
}  # fmt: skip
_WRAPPED = ("properties", "wangsets")
_IMAGE = {"image": "source", "imagewidth": "width", "imageheight": "height", "transparentcolor": "trans"}


def spelled(tag: str, node: Node, depth: int = 0) -> Iterator[bytes]:
    """Plain values become attributes, and the rest children. An iterator in a list, or as `data`, is ready text."""
    indent, attributes = " " * depth, ""
    children: list[Iterator[bytes]] = []
    for key, value in node.items():
        if type(value) is int and key not in _IMAGE:  # most of a tileset's thousands of values
            attributes += f' {key}="{value}"'
        elif key == "image":
            image = {short: node[name] for name, short in _IMAGE.items() if name in node}
            children.append(spelled(key, image, depth + 1))
        elif (parts := _children(key, value, depth + 1)) is not None:
            children += parts
        elif key not in _IMAGE and (key != "type" or tag not in ("map", *LAYER_TAGS.values())):
            attributes += attribute(key, value)
    yield f"{indent}<{tag}{attributes}{'' if children else '/'}>\n".encode()
    if children:
        for child in children:
            yield from child
        yield f"{indent}</{tag}>\n".encode()


def element_of(tag: str, node: Node, depth: int = 0) -> "Element":
    """The same, parsed."""
    from defusedxml import ElementTree

    return ElementTree.fromstring(b"".join(spelled(tag, node, depth)))


def attribute(key: str, value: Any) -> str:
    """A plain value, as it stands in a tag."""
    if isinstance(value, bool):
        value = str(value).lower() if key == "value" else +value
    text = ",".join(map(str, value)) if key == "wangid" else str(value)
    return f' {key}="{text.translate(_ESCAPES)}"'


def _children(key: str, value: Any, depth: int) -> list[Iterator[bytes]] | None:
    if key in ITEM_TAGS and isinstance(value, list):
        inner = depth + (key in _WRAPPED)
        items = [spelled(ITEM_TAGS[key], item, inner) if isinstance(item, dict) else item for item in value]
        if key not in _WRAPPED:
            return items
        return [iter([b" " * depth, b"<%s>\n" % key.encode()]), *items, iter([b" " * depth, b"</%s>\n" % key.encode()])]
    if key == "layers":
        return [spelled(LAYER_TAGS[layer["type"]], layer, depth) for layer in value]
    if key == "data":
        return [iter([b" " * depth, b'<data encoding="csv">\n']), value, iter([b"\n</data>\n"])]
    if key == "point":
        return [spelled(key, {}, depth)]
    return [spelled(key, value, depth)] if isinstance(value, dict) else None
