#!lua flags=no-writes
-- Returns Redis's time, and the whole of a player's feed.
local time = redis.call('TIME')
return {time[1] * 1000 + math.floor(time[2] / 1000), redis.call('LRANGE', KEYS[1], 0, -1)}
