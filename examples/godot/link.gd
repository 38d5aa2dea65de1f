# The socket to Troupe's bridge. It knows nothing of this game, so another can use it as it is.
extends Node

# A whole snapshot is in `entities`.
signal scene_replaced
signal scene_updated
signal perform(performance)
signal cancel(id)
# Every performance is void, because a snapshot has begun or the link is lost.
signal reset
signal welcomed(welcome)
signal paused(is_paused)
signal answered(kind, refusal)
signal trouble(text)

const RETRY_S := 1.0
const CONNECT_S := 5.0
# Godot reads all that has arrived in one poll, and drops what overflows its usual 64 KB.
const BUFFER_KB := 4096
const BUFFER_PACKETS := 4096

var url := "ws://127.0.0.1:7414/ws"
var hello := {}
var entities := {}
var is_open := false

var _socket: WebSocketClient
var _retry_in := 0.0
var _last_request := 0
var _unanswered := {}


# This runs with the physics so that whoever gets a signal may query it.
func _physics_process(delta: float) -> void:
	if not is_open:
		_retry_in -= delta
		if _retry_in <= 0.0:
			_dial()
	_socket.poll()


func send(kind: String, body: Dictionary) -> void:
	if is_open and _socket.get_peer(1).is_connected_to_host():
		_socket.get_peer(1).put_packet(to_json({kind: body}).to_utf8())


func request(kind: String, body: Dictionary) -> void:
	if is_open:
		_last_request += 1
		_unanswered[_last_request] = kind
		send("request", {"number": _last_request, kind: body})


func _dial() -> void:
	_retry_in = CONNECT_S
	_socket = WebSocketClient.new()
	_socket.set_buffers(BUFFER_KB, BUFFER_PACKETS, BUFFER_KB, BUFFER_PACKETS)
	_socket.connect("connection_established", self, "_on_open")
	_socket.connect("connection_closed", self, "_on_lost")
	_socket.connect("connection_error", self, "_on_lost")
	_socket.connect("data_received", self, "_on_data")
	if _socket.connect_to_url(url) != OK:
		_on_lost()


func _on_open(_protocol: String) -> void:
	is_open = true
	# The default is binary, which the bridge does not take.
	_socket.get_peer(1).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	send("hello", hello)


# Godot 3.2 never gets here after the close codes 1012 and 1013, so the bridge does not use them.
func _on_lost(_was_clean := false) -> void:
	is_open = false
	_retry_in = RETRY_S
	_unanswered.clear()
	emit_signal("reset")
	emit_signal("trouble", "Waiting for %s" % url)


func _on_data() -> void:
	var message = parse_json(_socket.get_peer(1).get_packet().get_string_from_utf8())
	if message is Dictionary:
		for kind in message:
			if message[kind] is Dictionary:
				_handle(kind, message[kind])


func _handle(kind: String, body: Dictionary) -> void:
	match kind:
		"welcome":
			emit_signal("welcomed", body)
		"snapshot":
			if body.first:
				entities.clear()
				emit_signal("reset")
			_store(body.entities)
			if body.last:
				emit_signal("scene_replaced")
				emit_signal("paused", body.paused)
		"update":
			_store(body.entities)
			for id in body.removed:
				entities.erase(id)
			emit_signal("scene_updated")
		"perform":
			emit_signal("perform", body)
		"cancel":
			emit_signal("cancel", body.id)
		"paused":
			emit_signal("paused", body.paused)
		"answer":
			# Godot reads every number as a float, and 7.0 is not the key 7.
			var number := int(body.number)
			emit_signal("answered", _unanswered.get(number, ""), "" if body.ok else body.refusal)
			_unanswered.erase(number)
		"warning":
			emit_signal("trouble", "Warning (%s): %s" % [body.code, body.message])


func _store(changed: Array) -> void:
	for entity in changed:
		entities[entity.id] = entity
