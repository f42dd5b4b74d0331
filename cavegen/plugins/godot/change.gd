@tool
extends RefCounted
## The edits that cavegen answered with, as one step that can be undone.

var _root: Node
var _removed: Array[Dictionary] = []
var _added: Array[Dictionary] = []
var _settings: Array[Dictionary] = []


func _init(root: Node, edits: Resource, tile_sets: Array[TileSet]) -> void:
	_root = root
	for resource: Resource in edits.get_meta("resources"):
		resource.resource_path = ""  # so that it is saved within the scene
	for path: String in edits.get_meta("removed"):
		var node := root.get_node(path)
		var owned := node.find_children("*", "", true, false).filter(func(each: Node) -> bool: return each.owner == root)
		_removed.append({"node": node, "parent": node.get_parent(), "owned": [node] + owned})
	var new := {}
	for edit: Dictionary in edits.get_meta("nodes"):
		var node: Node
		if edit.has("type"):
			var type: Variant = edit.type
			node = type.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE) if type is PackedScene else ClassDB.instantiate(type)
			node.name = edit.path.get_file()
			node.set_display_folded(true)
			new[edit.path] = node
			_added.append({"node": node, "parent": _find(edit.parent, new), "after": _find(edit.after, new)})
		else:
			node = root.get_node(edit.path)
		for name: String in edit.properties:
			var value: Variant = edit.properties[name]
			if name == "tile_set" and value is int:
				value = tile_sets[value]
			elif name == "tile_map_data" and value is String:
				value = FileAccess.get_file_as_bytes(value)
			elif value == null and not name.begins_with("metadata/"):
				value = ClassDB.class_get_property_default_value(node.get_class(), name)
			_settings.append({"node": node, "name": name, "old": node.get(name), "new": value})


func commit(history: EditorUndoRedoManager, title: String) -> void:
	if _removed.is_empty() and _added.is_empty() and _settings.is_empty():
		return
	history.create_action(title, UndoRedo.MERGE_DISABLE, _root)
	history.add_do_method(self, &"apply")
	history.add_undo_method(self, &"revert")
	for each in _added:
		history.add_do_reference(each.node)
	for each in _removed:
		history.add_undo_reference(each.node)
	history.commit_action()


func apply() -> void:
	for each in _removed:
		each.place = each.node.get_index()
		each.parent.remove_child(each.node)
	for each in _settings:
		_assign(each.node, each.name, each.new)
	for each in _added:
		each.parent.add_child(each.node, true)
		each.parent.move_child(each.node, each.after.get_index() + 1 if each.after else 0)
		each.node.owner = _root


func revert() -> void:
	for each: Dictionary in _backward(_added):
		each.parent.remove_child(each.node)
	for each in _settings:
		_assign(each.node, each.name, each.old)
	for each: Dictionary in _backward(_removed):
		each.parent.add_child(each.node, true)
		each.parent.move_child(each.node, each.place)
		for node: Node in each.owned:
			node.owner = _root


func _assign(node: Node, name: String, value: Variant) -> void:
	if name.begins_with("metadata/"):
		node.set_meta(name.trim_prefix("metadata/"), value)  # unlike `set`, this takes null for none
	else:
		node.set(name, value)


func _find(path: String, new: Dictionary) -> Node:
	return new[path] if new.has(path) else _root.get_node(path) if path else null


func _backward(items: Array) -> Array:
	var copy := items.duplicate()
	copy.reverse()
	return copy
