# Uses the add-on in the editor as a person would, by the steps in steps.json, and prints what it then sees.
@tool
extends EditorPlugin

var panel: Control
var root: Node:
	get: return EditorInterface.get_edited_scene_root()


func _enter_tree() -> void:
	play.call_deferred()


func play() -> void:
	EditorInterface.get_editor_settings().set_setting("interface/editor/unfocused_low_processor_mode_sleep_usec", 6900)
	await frames(10)
	while EditorInterface.get_resource_filesystem().is_scanning():
		await frames(1)
	await frames(10)
	panel = EditorInterface.get_base_control().find_child("Generate", true, false).get_parent().get_parent().get_parent()
	for step: Array in JSON.parse_string(FileAccess.get_file_as_string("res://addons/user/steps.json")):
		print("STEP ", step, " at ", Time.get_ticks_msec())
		var seen: Variant = await callv(step[0], step.slice(1))
		if seen != null:
			print("SEEN ", JSON.stringify(seen))
		await frames(2)
	EditorInterface.get_selection().clear()
	await frames(5)
	get_tree().quit()


func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func open(path: String) -> void:
	EditorInterface.open_scene_from_path(path)


func reopen() -> void:
	var path := root.scene_file_path
	EditorInterface.get_selection().clear()  # Godot 4.6 may crash if a script closes a scene with a selection
	await frames(5)
	EditorInterface.close_scene()
	await frames(5)
	open(path)


func save(copy: String) -> void:
	EditorInterface.save_scene_as(root.scene_file_path, false)
	DirAccess.copy_absolute(root.scene_file_path, "res://%s.saved" % copy)


func select(path: String) -> void:
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(root.get_node(path))


func recipe(source: String) -> void:
	panel.choose_recipe(source)


func enter(field: String, value: Variant) -> void:
	var control := panel.find_child(field, true, false)
	while not control or (control is Range and not control.is_visible_in_tree()):
		await frames(1)
		control = panel.find_child(field, true, false)
	if control is LineEdit:
		control.text = value
		control.text_changed.emit(value)
	elif control is OptionButton:
		control.item_selected.emit(range(control.item_count).map(control.get_item_text).find(value))
	elif control is EditorResourcePicker:
		control.resource_changed.emit(load(value))
	else:
		control.value = value


func press(button: String) -> String:
	panel.find_child(button, true, false).pressed.emit()
	return await outcome()


func reroll(x: int, y: int, width: int, height: int) -> String:
	panel.find_child("Reroll", true, false).button_pressed = true
	EditorInterface.get_editor_viewport_2d().get_parent().get_parent().get_child(-1).picked.emit(Rect2i(x, y, width, height))
	return await outcome()


func outcome() -> String:
	while panel.is_busy:
		await frames(1)
	return panel.find_children("*", "RichTextLabel", true, false)[0].text


func undo(again := false) -> void:
	var key := InputEventKey.new()
	key.keycode = KEY_Z
	key.ctrl_pressed = true
	key.shift_pressed = again
	key.pressed = true
	get_tree().root.push_input(key)


func redo() -> void:
	undo(true)


## A picture of the editor, whose 2D view starts at (x, y).
func shoot(path: String, zoom: float, x: float, y: float) -> void:
	var view := EditorInterface.get_editor_viewport_2d().get_parent().get_parent()
	hide_bottom_panel()
	EditorInterface.set_main_screen_editor("2D")
	await frames(10)
	view.find_children("*", "EditorZoomWidget", true, false)[0].zoom_changed.emit(zoom)
	for step in 10:  # the scroll bars reach farther as the view moves
		await frames(2)
		view.find_children("*", "HScrollBar", true, false)[0].value = x
		view.find_children("*", "VScrollBar", true, false)[0].value = y
	await frames(10)
	get_tree().root.get_texture().get_image().save_png(path)


func setting(name: String, value: String) -> void:
	EditorInterface.get_editor_settings().set_setting(name, value)


## Seconds from the click until the layer is painted and has built its tiles and its collision.
## The seed is new, so no preview has made the cave. If it is `cold`, Python has to start first.
func time_generate(path: String, seed: String, cold: bool) -> float:
	await link().ask({})
	if cold:
		link().stop()
	enter("Seed", seed)
	var start := Time.get_ticks_usec()
	var message := await press("Generate")
	root.get_node(path).update_internals()
	assert(message.begins_with("Painted"), message)
	return (Time.get_ticks_usec() - start) / 1e6


## Seconds that another step takes, and the longest that the editor stands still in that time.
func time_step(name: String, arguments: Array) -> Array:
	await link().ask({})  # a preview may be under way
	await frames(3)
	var times := [Time.get_ticks_usec()]
	var tick := func() -> void: times.append(Time.get_ticks_usec())
	get_tree().process_frame.connect(tick)
	var message: Variant = await callv(name, arguments)
	await frames(2)  # layers build their tiles at the end of a frame
	get_tree().process_frame.disconnect(tick)
	var longest: int = range(1, times.size()).map(func(at: int) -> int: return times[at] - times[at - 1]).max()
	return [(Time.get_ticks_usec() - times[0]) / 1e6, longest / 1e6, message]


func link() -> Node:
	return get_parent().find_children("*", "Node", true, false).filter(func(each): return each.has_method("ask"))[0]


## Seconds for Godot's own painting of a layer's cells, in another.
func time_terrain_connect(path: String, terrain: int) -> float:
	var layer := TileMapLayer.new()
	var cells: Array[Vector2i] = root.get_node(path).get_used_cells()
	layer.tile_set = root.get_node(path).tile_set
	root.add_child(layer)
	var start := Time.get_ticks_usec()
	layer.set_cells_terrain_connect(cells, 0, terrain)
	layer.update_internals()
	var seconds := (Time.get_ticks_usec() - start) / 1e6
	layer.free()
	return seconds
