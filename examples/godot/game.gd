# Joins the yard to Troupe: the story comes in as performances, and the physics goes out as senses and facts.
extends Node2D

const Link := preload("link.gd")
const Yard := preload("yard.gd")
const Crate := preload("crate.gd")
const Player := preload("player.gd")
const Character := preload("character.gd")
const Autoplay := preload("autoplay.gd")

const PLAYER := "robin"
const SLOT := "quick"
const KEYS := "Arrows: walk    Space: plant a sunflower    W: wave    P: pause    S: save    L: load"
const SENSE_S := 0.125
# A touch lasts a little, so that leaning on somebody is one touch and not many.
const TOUCH_S := 0.5
const LOG_LINES := 5

var link := Link.new()
var yard := Yard.new()
var crate := Crate.new()
var player := Player.new()
var characters := {}

var _log := Label.new()
var _lines := []
var _place := ""
var _is_autoplayed := false
var _sense_in := 0.0
# The seconds left of each character's contact with the player.
var _touches := {}
# Troupe saves the story. Where the bodies lie is the game's to keep.
var _kept := {}


func _ready() -> void:
	var font := _log.get_font("font")
	yard.font = font
	player.font = font
	player.title = PLAYER.capitalize()
	player.z_index = 1
	_log.rect_position = Vector2(12, Yard.SIZE.y * Yard.PACE + 8)
	for node in [yard, crate, player, _log]:
		node.pause_mode = PAUSE_MODE_STOP
		add_child(node)
	player.connect("bumped", self, "_on_bumped")
	crate.connect("toppled", link, "request", ["change", {"set": ["toppled(crate)"]}])

	# The link and the keys go on working while the yard is paused.
	pause_mode = PAUSE_MODE_PROCESS
	var performs := Character.GAITS + ["speak", "turn", "look"]
	link.hello = {"protocol": 1, "name": "Godot yard", "performs": performs, "drives": ["*"], "engine": true}
	for event in [
		"welcomed", "scene_replaced", "scene_updated", "perform", "cancel", "reset", "paused", "answered"
	]:
		link.connect(event, self, "_on_" + event)
	link.connect("trouble", self, "note")
	add_child(link)

	for argument in OS.get_cmdline_args():
		if argument.begins_with("ws://") or argument.begins_with("wss://"):
			link.url = argument
		elif argument == "--autoplay":
			_is_autoplayed = true
			add_child(Autoplay.new())


func _physics_process(delta: float) -> void:
	if not _is_autoplayed:
		player.steering = Vector2(
			Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left"),
			Input.get_action_strength("ui_down") - Input.get_action_strength("ui_up")
		)
	_sense_in -= delta
	if _sense_in <= 0 and characters and not get_tree().paused:
		_sense_in = SENSE_S
		_sense()


func _unhandled_key_input(event: InputEventKey) -> void:
	if event.pressed and not event.echo:
		press(event.scancode)


func press(key: int) -> void:
	match key:
		KEY_SPACE:
			_plant()
		KEY_W:
			link.request("line", {"player": PLAYER, "text": "wave"})
		KEY_P:
			link.request("pause", {"paused": not get_tree().paused})
		KEY_S:
			link.request("save", {"name": SLOT})
		KEY_L:
			link.request("load", {"name": SLOT})


func note(line: String) -> void:
	if _lines and _lines.back() == line:
		return
	print(line)
	_lines.append(line)
	if _lines.size() > LOG_LINES:
		_lines.pop_front()
	_log.text = KEYS + "\n" + PoolStringArray(_lines).join("\n")


func _plant() -> void:
	var number := 1
	while link.entities.has("bed_%d" % number):
		number += 1
	var bed := "bed_%d" % number
	var at := (player.position / Yard.PACE).round()
	link.request("change", {"add": [
		{"id": bed, "kind": "spot", "name": "flower bed", "holder": _place, "x": at.x, "y": at.y},
		{
			"id": "sunflower_%d" % number, "kind": "thing", "name": "sunflower", "classes": ["flower"],
			"holder": _place, "spot": bed, "colour": "#f2c230",
		},
	]})


func _sense() -> void:
	var poses := []
	for id in [PLAYER, "crate"] + characters.keys():
		if link.entities.has(id):
			var at: Vector2 = _body_of(id).position / Yard.PACE
			poses.append({"id": id, "x": at.x, "y": at.y})
	var readings := []
	for id in _touches.keys():
		_touches[id] -= SENSE_S
		readings.append({"character": id, "sensor": "contact", "other": PLAYER, "value": int(_touches[id] > 0)})
		if _touches[id] <= 0:
			_touches.erase(id)
	link.send("sense", {"poses": poses, "readings": readings})


func _body_of(id: String) -> Node2D:
	return {PLAYER: player, "crate": crate}.get(id, characters.get(id))


func _on_bumped(body: Object, direction: Vector2) -> void:
	if body == crate:
		crate.shove(direction)
	for id in characters:
		if characters[id] == body:
			_touches[id] = TOUCH_S


func _on_welcomed(welcome: Dictionary) -> void:
	_place = welcome.start
	link.request("join", {"player": player.title})


func _on_scene_replaced() -> void:
	_on_scene_updated()
	for character in characters.values():
		character.position = character.home
	crate.agree("toppled" in link.entities.get("crate", {}).get("facts", []))


func _on_scene_updated() -> void:
	var props := []
	var present := {}
	for entity in link.entities.values():
		if entity.holder != _place:
			continue
		if entity.kind == "character":
			present[entity.id] = true
			_show_character(entity)
		elif entity.kind == "spot":
			props.push_front(entity)
		elif "flower" in entity.classes:
			props.push_back(entity)
	yard.show_props(props)
	for id in characters.keys():
		if not present.has(id):
			var gone: Character = characters[id]
			if gone.performance:
				_on_ended(gone.performance, "They have left the yard.")
			gone.stop()
			gone.queue_free()
			characters.erase(id)
			_touches.erase(id)


func _show_character(entity: Dictionary) -> void:
	var home := Yard.position_of(entity) + _elbow_room(entity.id)
	if not characters.has(entity.id):
		var newcomer := Character.new()
		newcomer.yard = yard
		newcomer.font = yard.font
		newcomer.position = home
		newcomer.pause_mode = PAUSE_MODE_STOP
		newcomer.connect("ended", self, "_on_ended")
		characters[entity.id] = newcomer
		add_child(newcomer)
	var character: Character = characters[entity.id]
	character.home = home
	character.title = entity.name
	character.colour = Yard.colour_of(entity, Color("c9705f"))
	character.bearing = entity.bearing if entity.get("bearing") else {}


# Each stands to its own side of a spot, so that two can share one.
func _elbow_room(id: String) -> Vector2:
	return Vector2(1.5 * Yard.PACE, 0).rotated(id.hash() % 360)


func _on_perform(performance: Dictionary) -> void:
	if performance.text:
		note(performance.text)
	if not characters.has(performance.character):
		# Nobody here can show it, but its character must not be kept waiting.
		_on_ended(performance, "They are not in the yard.")
		return
	var targets := {}
	for instruction in performance.instructions:
		var id: String = instruction.target
		if _body_of(id):
			targets[id] = _body_of(id).position
		elif link.entities.has(id) and link.entities[id].holder == _place:
			targets[id] = Yard.position_of(link.entities[id]) + _elbow_room(performance.character)
	characters[performance.character].begin(performance, targets)


func _on_ended(performance: Dictionary, reason: String) -> void:
	if not performance.drive:
		return
	if performance.attempt and reason:
		note("(%s cannot %s: %s)" % [performance.character, _describe(performance), reason])
		link.send("finished", {"id": performance.id, "failed": true, "reason": reason})
	else:
		link.send("finished", {"id": performance.id})


func _describe(performance: Dictionary) -> String:
	return performance.act + (" to " + performance.args[0] if performance.args else "")


func _on_cancel(id: String) -> void:
	for character in characters.values():
		if character.performance.get("id") == id:
			character.stop()


func _on_reset() -> void:
	for character in characters.values():
		character.stop()


func _on_paused(is_paused: bool) -> void:
	if is_paused != get_tree().paused:
		get_tree().paused = is_paused
		note("(Paused.)" if is_paused else "(Resumed.)")


func _on_answered(kind: String, refusal: String) -> void:
	if refusal:
		note("(Refused: %s)" % refusal)
	elif kind == "save":
		_kept = {"player": player.position, "crate": crate.keep()}
		note("(Saved.)")
	elif kind == "load":
		if _kept:
			player.position = _kept.player
			crate.restore(_kept.crate)
		note("(Loaded.)")
