# The player's body. The keys and the autoplayer both move it through `steering`.
extends "person.gd"

signal bumped(body, direction)

const HOME := Vector2(28, 8) * Yard.PACE
const SPEED := 13 * Yard.PACE

var steering := Vector2.ZERO


func _ready() -> void:
	position = HOME
	collision_layer = Yard.PLAYER
	collision_mask = Yard.SOLID | Yard.CHARACTER


func _physics_process(_delta: float) -> void:
	walk(steering.clamped(1) * SPEED)
	if steering != Vector2.ZERO:
		for i in get_slide_count():
			var collision := get_slide_collision(i)
			emit_signal("bumped", collision.collider, -collision.normal)
