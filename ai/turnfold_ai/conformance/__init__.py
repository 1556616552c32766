"""One kit that checks any game, ours or a plug-in."""
