# What the player and the characters share: a round body with a face, a name and a speech bubble.
extends KinematicBody2D

const Yard := preload("yard.gd")
const INK := Color("2b2622")
const BUBBLE_S := 4.0

var font: Font
var title := ""
var colour := Color("4f86c6")
var bearing := {}

var _facing := Vector2.DOWN
var _stride := 0.0
var _words := ""
var _words_left := 0.0


func _ready() -> void:
	var collider := CollisionShape2D.new()
	collider.shape = CircleShape2D.new()
	collider.shape.radius = Yard.BODY_RADIUS - 2
	add_child(collider)


func _process(delta: float) -> void:
	_words_left -= delta
	update()


func say(words: String) -> void:
	_words = words
	_words_left = BUBBLE_S


func face(point: Vector2) -> void:
	_facing = position.direction_to(point)


func walk(velocity: Vector2) -> void:
	if velocity == Vector2.ZERO:
		_stride = 0.0
		return
	_facing = velocity.normalized()
	_stride += 0.2
	# Without infinite inertia, a crate stops a body and is not swept aside by it.
	move_and_slide(velocity, Vector2.ZERO, false, 4, PI / 4, false)


func _draw() -> void:
	var params: Dictionary = bearing.get("params", {})
	var weights: Dictionary = bearing.get("face", {})
	var radius := Yard.BODY_RADIUS
	var hop: float = abs(sin(_stride)) * params.get("bounce", 20) / 5.0
	var shiver: float = sin(OS.get_ticks_msec() / 20.0) * params.get("tremble", 0) / 30.0
	var squash := Vector2(1.15, 0.85) if bearing.get("shape") == "blob" else Vector2.ONE
	draw_circle(Vector2(0, 4), radius, Color(0, 0, 0, 0.15))
	draw_set_transform(Vector2(shiver, -hop), 0, squash)
	draw_circle(Vector2.ZERO, radius, colour)
	var nose := _facing * 4
	for side in [-1, 1]:
		draw_circle(nose + Vector2(5 * side, -4), 2 + 2 * weights.get("surprised", 0), INK)
	var smile: float = 8 * (weights.get("happy", 0) - weights.get("sad", 0) - weights.get("angry", 0))
	var mouth := PoolVector2Array()
	for x in [-1.0, -0.5, 0.0, 0.5, 1.0]:
		mouth.append(nose + Vector2(5 * x, 4 + smile * (1 - x * x)))
	draw_polyline(mouth, INK, 2)
	draw_set_transform(Vector2.ZERO, 0, Vector2.ONE)
	draw_string(font, Vector2(-font.get_string_size(title).x / 2, -radius - 6), title, INK)
	if _words_left > 0:
		var width := font.get_string_size(_words).x
		var left := clamp(-width / 2, 24 - position.x, Yard.SIZE.x * Yard.PACE - 24 - position.x - width)
		draw_rect(Rect2(left - 6, -radius - 44, width + 12, 22), Color.white)
		draw_string(font, Vector2(left, -radius - 28), _words, INK)
