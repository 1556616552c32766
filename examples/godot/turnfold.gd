# Turnfold's JSON socket, for Godot 3. When the socket breaks, it opens another, and sends every
# open call again. A request's ID makes that safe, and a watch goes on from its last event.
extends Node

const RETRY_S = 0.5
const PING_AFTER_S = 4.0
const DEAD_AFTER_S = 10.0
const UNAVAILABLE = 14
# No frame counts for longer than this, so a scene that loads is not taken for a silent server.
const MAX_FRAME_S = 0.25

var url = "ws://127.0.0.1:8080"
var token = ""

var _socket
var _is_open = false
var _has_pinged = false
var _silent_s = DEAD_AFTER_S
var _calls = {}
var _last_id = 0


class Call extends Reference:
	# A call that succeeds has one response, and a watch has many.
	signal responded(response)
	# The error is null, or has a code, a reason and a message.
	signal ended(error)
	var frame


func request(method, fields):
	var call = Call.new()
	_last_id += 1
	call.frame = {
		callId = _last_id,
		method = "turnfold.v1.MatchService/" + method,
		token = token,
		request = fields,
	}
	_calls[_last_id] = call
	_send(call.frame)
	return call


func random_text():
	return Marshalls.raw_to_base64(Crypto.new().generate_random_bytes(18))


func _process(delta):
	_silent_s += min(delta, MAX_FRAME_S)
	if _silent_s >= DEAD_AFTER_S:
		_open()
	elif _silent_s >= PING_AFTER_S and not _has_pinged:
		_has_pinged = true
		_send({})
	_socket.poll()


func _open():
	_is_open = false
	_silent_s = 0.0
	_socket = WebSocketClient.new()
	# These are kilobytes and messages, in and then out. A watch's backlog comes all at once.
	_socket.set_buffers(16384, 8192, 256, 1024)
	_socket.connect("connection_established", self, "_on_open")
	_socket.connect("data_received", self, "_on_message")
	_socket.connect("connection_closed", self, "_open_again")
	_socket.connect("connection_error", self, "_open_again")
	if _socket.connect_to_url(url + "/turnfold.v1.Socket", ["turnfold.json"]) != OK:
		_open_again()


func _open_again(_was_clean = false):
	_is_open = false
	_silent_s = DEAD_AFTER_S - RETRY_S


func _on_open(_subprotocol):
	_is_open = true
	_socket.get_peer(1).set_write_mode(WebSocketPeer.WRITE_MODE_TEXT)
	for call in _calls.values():
		_send(call.frame)


func _send(frame):
	if _is_open:
		_socket.get_peer(1).put_packet(to_json(frame).to_utf8())


func _on_message():
	var frame = parse_json(_socket.get_peer(1).get_packet().get_string_from_utf8())
	if not _is_open:
		return
	_silent_s = 0.0
	_has_pinged = false
	# Godot reads every number as a float.
	var call = _calls.get(int(frame.get("callId", 0)))
	if not call:
		return
	if frame.has("response"):
		var view = frame.response.get("view")
		if view and call.frame.method.ends_with("WatchMatch"):
			call.frame.request.afterSeq = view.seq
			call.frame.request.afterHash = view["hash"]
		call.emit_signal("responded", frame.response)
	if not frame.has("end"):
		return
	if frame.end.get("code") == UNAVAILABLE or frame.end.get("reason") == "RATE_LIMITED":
		_open_again()
	else:
		_calls.erase(call.frame.callId)
		call.emit_signal("ended", frame.end if frame.end.has("code") else null)
