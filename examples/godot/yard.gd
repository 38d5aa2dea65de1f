# The ground, the walls and the ways round them. Troupe knows only the spots.
extends StaticBody2D

const PACE := 14.0
const SIZE := Vector2(64, 36)
const BODY_RADIUS := 1.2 * PACE
# Collision layers.
const SOLID := 1
const PLAYER := 2
const CHARACTER := 4

# In paces. The last two close off the orchard, but for a gateway.
const WALLS := [
	Rect2(0, 0, 64, 1), Rect2(0, 35, 64, 1), Rect2(0, 0, 1, 36), Rect2(63, 0, 1, 36),
	Rect2(46, 0, 1, 15.5), Rect2(46, 20.5, 1, 15.5),
]
const ORCHARD := Rect2(47, 0, 17, 36)
const STEPS := [Vector2.RIGHT, Vector2.DOWN, Vector2.LEFT, Vector2.UP]

var font: Font
var _props := []
var _probe := Physics2DShapeQueryParameters.new()
# The query does not keep its shape alive.
var _probe_shape := CircleShape2D.new()


static func position_of(entity: Dictionary) -> Vector2:
	return Vector2(entity.x, entity.y) * PACE


static func colour_of(entity: Dictionary, usual: Color) -> Color:
	return Color(entity.colour) if entity.colour.is_valid_html_color() else usual


func _ready() -> void:
	for wall in WALLS:
		var collider := CollisionShape2D.new()
		collider.shape = RectangleShape2D.new()
		collider.shape.extents = wall.size * PACE / 2
		collider.position = (wall.position + wall.size / 2) * PACE
		add_child(collider)
	_probe_shape.radius = BODY_RADIUS - 1
	_probe.set_shape(_probe_shape)
	_probe.collision_layer = SOLID


func show_props(spots_and_things: Array) -> void:
	_props = spots_and_things
	update()


# Points to walk through, which end at `to` or else as near to it as a body can get.
func route(from: Vector2, to: Vector2) -> Array:
	if _is_clear(from, to):
		return [to]
	var start := (from / PACE).round()
	var goal := (to / PACE).round()
	var nearest := start
	var came_from := {start: start}
	var queue := [start]
	while queue and nearest != goal:
		var cell: Vector2 = queue.pop_front()
		if cell.distance_to(goal) < nearest.distance_to(goal):
			nearest = cell
		for step in STEPS:
			var next: Vector2 = cell + step
			if not came_from.has(next) and Rect2(Vector2.ZERO, SIZE).has_point(next):
				came_from[next] = cell
				if _is_free(next * PACE):
					queue.append(next)
	var points := []
	while nearest != start:
		points.push_front(nearest * PACE)
		nearest = came_from[nearest]
	return _straighten(from, points)


func _straighten(from: Vector2, points: Array) -> Array:
	var corners := []
	for i in points.size():
		if i == points.size() - 1 or not _is_clear(from, points[i + 1]):
			from = points[i]
			corners.append(from)
	return corners


func _is_clear(from: Vector2, to: Vector2) -> bool:
	while from != to:
		from = from.move_toward(to, PACE / 2)
		if not _is_free(from):
			return false
	return true


func _is_free(point: Vector2) -> bool:
	_probe.transform = Transform2D(0, point)
	return get_world_2d().direct_space_state.intersect_shape(_probe, 1).empty()


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, SIZE * PACE), Color("cdbb96"))
	draw_rect(Rect2(ORCHARD.position * PACE, ORCHARD.size * PACE), Color("93b56d"))
	for wall in WALLS:
		draw_rect(Rect2(wall.position * PACE, wall.size * PACE), Color("8a5443"))
	for prop in _props:
		var at := position_of(prop)
		var colour := colour_of(prop, Color("b5a37e"))
		if prop.kind == "spot":
			draw_circle(at, 2.6 * PACE, colour)
			var offset := Vector2(-font.get_string_size(prop.name).x / 2, 3.7 * PACE)
			draw_string(font, at + offset, prop.name, Color("4a4032"))
		else:
			for petal in 8:
				draw_circle(at + Vector2(11, 0).rotated(petal * TAU / 8), 5, colour)
			draw_circle(at, 7, Color("5b3d22"))
