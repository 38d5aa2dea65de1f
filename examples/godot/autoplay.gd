# Plays the game once, with the player's own body and keys. Each step waits for its result.
extends Node

const Yard := preload("yard.gd")
const Crate := preload("crate.gd")

var _answers := []
var _acts := []

onready var _game := get_parent()


func _ready() -> void:
	_game.link.connect("answered", self, "_on_answered")
	_game.link.connect("perform", self, "_on_perform")
	_play()


func _play() -> void:
	while not ("join" in _answers and _game.characters.has("maud")):
		yield(get_tree(), "physics_frame")
	for is_paused in [true, false]:
		yield(_press(KEY_P, "pause"), "completed")
		while get_tree().paused != is_paused:
			yield(get_tree(), "physics_frame")

	yield(_press(KEY_S, "save"), "completed")
	yield(_press(KEY_SPACE, "change"), "completed")
	while not _game.link.entities.has("sunflower_1"):
		yield(get_tree(), "physics_frame")
	yield(_press(KEY_L, "load"), "completed")
	while _game.link.entities.has("sunflower_1"):
		yield(get_tree(), "physics_frame")
	_game.note("(The sunflower has gone.)")
	yield(_press(KEY_SPACE, "change"), "completed")
	yield(_press(KEY_W, "line"), "completed")

	while not "flinch" in _acts:
		yield(_step_towards(_game.characters.maud.position), "completed")

	# From the north, the crate falls across the gateway.
	var run_up := Crate.HOME + Vector2(0, -6) * Yard.PACE
	while _game.player.position.distance_to(run_up) > 4:
		yield(_step_towards(run_up), "completed")
	while not _game.crate.is_fallen:
		yield(_step_towards(_game.crate.position), "completed")
	_game.player.steering = Vector2.ZERO
	_game.note("(Autoplay is over.)")


func _press(key: int, kind: String) -> void:
	_answers.clear()
	_game.press(key)
	while not kind in _answers:
		yield(get_tree(), "physics_frame")


func _step_towards(point: Vector2) -> void:
	var heading: Vector2 = _game.player.position.direction_to(point)
	# Veering a little keeps it from sticking head-on against somebody.
	_game.player.steering = heading.rotated(0.1)
	yield(get_tree(), "physics_frame")


func _on_answered(kind: String, refusal: String) -> void:
	if refusal:
		get_tree().quit(1)
	_answers.append(kind)


func _on_perform(performance: Dictionary) -> void:
	_acts.append(performance.act)
