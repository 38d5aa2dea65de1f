# A character's body. Troupe says what to do and where to go, and this finds the way or fails to.
extends "person.gd"

# The reason is empty if it succeeded.
signal ended(performance, reason)

const GAITS := [
	"walk", "stroll", "stride", "run", "hurry", "trudge", "shuffle", "hop", "skip", "bound", "wobble", "tiptoe",
]
const NEAR_ENOUGH := 3 * Yard.PACE
const LEAST_SPEED := 5 * Yard.PACE
# How long it keeps trying once its time is up.
const GRACE_S := 1.0
const LINGER_S := 2.0

var yard: Yard
# Where the story has it.
var home := Vector2.ZERO
var performance := {}

var _clock := 0.0
var _steps := []
var _goal := Vector2.ZERO
var _route := []
var _speed := 0.0


func _ready() -> void:
	collision_layer = Yard.CHARACTER
	collision_mask = Yard.SOLID | Yard.PLAYER


func _physics_process(delta: float) -> void:
	_clock += delta
	_follow_route(delta)
	if performance:
		_carry_on()
	elif _clock > LINGER_S:
		# A walk that failed or was cancelled never happened, so the body goes back.
		_clock = 0.0
		if position.distance_to(home) > NEAR_ENOUGH:
			_set_out(home, INF)


# `targets` has the position of each instruction's target that is in the yard.
func begin(next: Dictionary, targets: Dictionary) -> void:
	if performance:
		_end("Something else came up.")
	performance = next
	_clock = next.elapsedMs / 1000.0
	_route = []
	_goal = position
	var starts := 0.0
	for instruction in next.instructions:
		_steps.append({"starts": starts, "instruction": instruction, "at": targets.get(instruction.target)})
		starts += instruction.durationMs / 1000.0


func stop() -> void:
	performance = {}
	_clock = 0.0
	_steps = []
	_route = []


func _carry_on() -> void:
	while _steps and _steps[0].starts <= _clock:
		var step: Dictionary = _steps.pop_front()
		if step.instruction.name == "speak":
			say(step.instruction.text)
		if step.instruction.name in GAITS:
			if step.at != null:
				_set_out(step.at, step.instruction.durationMs / 1000.0)
			elif performance.attempt:
				_end("There is no such spot in the yard.")
				return
		elif step.at != null:
			face(step.at)
	var overdue: float = _clock - performance.durationMs / 1000.0
	# An attempt is over when the walking is, however soon that may be.
	var is_over: bool = not _route and (overdue >= 0 or (performance.attempt and not _steps))
	if is_over or overdue > GRACE_S:
		_end("" if position.distance_to(_goal) <= NEAR_ENOUGH else "The way is blocked.")


func _end(reason: String) -> void:
	var done := performance
	stop()
	emit_signal("ended", done, reason)


func _set_out(goal: Vector2, seconds: float) -> void:
	_goal = goal
	_route = yard.route(position, goal)
	var length := 0.0
	for i in _route.size():
		length += _route[i].distance_to(_route[i - 1] if i > 0 else position)
	# The body file has already made the time suit the gait and the mood.
	_speed = max(length / max(seconds, 0.1), LEAST_SPEED)


func _follow_route(delta: float) -> void:
	while _route and position.distance_to(_route[0]) < 1:
		_route.pop_front()
	walk(((_route[0] - position) / delta).clamped(_speed) if _route else Vector2.ZERO)
