# Plays Oregon at random against the easy AI. TURNFOLD_URL may name the service.
extends Node

var turnfold = preload("res://turnfold.gd").new()


func _ready():
	randomize()
	if OS.get_environment("TURNFOLD_URL"):
		turnfold.url = OS.get_environment("TURNFOLD_URL").replace("http", "ws")
	add_child(turnfold)

	var seats = [{open = true}, {ai = "easy"}]
	var created = yield(send("CreateMatch", {game = "oregon", seats = seats}), "responded")
	var match_id = created.view.matchId
	var join = {matchId = match_id, name = "Godot", entropy = turnfold.random_text()}
	turnfold.token = yield(send("JoinMatch", join), "responded").seatToken
	print("Match ", match_id, " has started.")

	var watch = turnfold.request("WatchMatch", {matchId = match_id, latestOnly = true})
	watch.connect("responded", self, "_on_update")
	watch.connect("ended", self, "_on_end")


func send(method, fields):
	fields.requestId = turnfold.random_text()
	var call = turnfold.request(method, fields)
	call.connect("ended", self, "_on_end")
	return call


func _on_update(update):
	# JSON leaves out whatever is empty, and a heartbeat has no view.
	var view = update.get("view", {})
	if view.has("legalMoves"):
		var move = view.legalMoves[randi() % view.legalMoves.size()]
		print(view.seq, ": ", move)
		send("SubmitMove", {matchId = view.matchId, expectedSeq = view.seq, move = move})
	elif view.has("endReason"):
		print("It ended with the scores ", view.scores, ".")
		get_tree().quit()


func _on_end(error):
	if error:
		printerr(error.reason, ": ", error.message)
		get_tree().quit(1)
