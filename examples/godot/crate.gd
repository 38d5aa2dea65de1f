# A tall crate, seen from above. A shove knocks it over, and then it can be pushed along.
extends RigidBody2D

signal toppled

const Yard := preload("yard.gd")
const HOME := Vector2(44, 13) * Yard.PACE
const UPRIGHT := Vector2(1.5, 1.5) * Yard.PACE
const FALLEN := Vector2(1.5, 4.5) * Yard.PACE
const DRAG := 6.0
# Against that drag, this carries it five paces.
const FALL_SPEED := 5 * Yard.PACE * DRAG
const PUSH := 12.0

var is_fallen := false
var _box := RectangleShape2D.new()
var _extents := UPRIGHT
var _moved_to := []


func _ready() -> void:
	position = HOME
	linear_damp = DRAG
	angular_damp = 4 * DRAG
	can_sleep = false
	_box.extents = UPRIGHT
	var collider := CollisionShape2D.new()
	collider.shape = _box
	add_child(collider)


func _physics_process(delta: float) -> void:
	if _box.extents != _extents:
		_box.extents = _box.extents.move_toward(_extents, 10 * Yard.PACE * delta)
		update()


# A rigid body can be moved by hand only here.
func _integrate_forces(state: Physics2DDirectBodyState) -> void:
	if _moved_to:
		state.transform = _moved_to.pop_back()
		state.linear_velocity = Vector2.ZERO


func shove(direction: Vector2) -> void:
	if is_fallen:
		apply_central_impulse(direction * PUSH * mass)
		return
	is_fallen = true
	_extents = FALLEN if abs(direction.y) > abs(direction.x) else Vector2(FALLEN.y, FALLEN.x)
	apply_central_impulse(direction * FALL_SPEED * mass)
	emit_signal("toppled")


func keep() -> Dictionary:
	return {"transform": transform, "extents": _extents}


func restore(kept: Dictionary) -> void:
	_moved_to = [kept.transform]
	_extents = kept.extents
	is_fallen = _extents != UPRIGHT


# The story has the last word on whether it has fallen, though not on where it lies.
func agree(has_fallen: bool) -> void:
	if has_fallen and not is_fallen:
		restore({"transform": Transform2D(0, HOME + Vector2(0, FALL_SPEED / DRAG)), "extents": FALLEN})
	elif is_fallen and not has_fallen:
		restore({"transform": Transform2D(0, HOME), "extents": UPRIGHT})


func _draw() -> void:
	var half := _box.extents
	var batten := Color("6b4423")
	draw_rect(Rect2(-half, half * 2), Color("c08a4a"))
	draw_rect(Rect2(-half, half * 2), batten, false, 3)
	draw_line(-half, half, batten, 3)
	draw_line(Vector2(half.x, -half.y), Vector2(-half.x, half.y), batten, 3)
