#!lua flags=allow-oom
-- Moves a match's deadline, unless an append has put it after the time at which it was seen to be due.
local deadlines, match_id, seen_ms, due_ms = KEYS[1], unpack(ARGV)
if (tonumber(redis.call('ZSCORE', deadlines, match_id)) or math.huge) <= tonumber(seen_ms) then
  redis.call('ZADD', deadlines, due_ms, match_id)
end
