#!lua flags=allow-oom
-- Replaces a player's stream with a list of these entries, unless that has been done already.
local stream, list = KEYS[1], KEYS[2]
local left_ms = redis.call('PTTL', stream)
if left_ms > 0 and #ARGV > 0 then
  redis.call('RPUSH', list, unpack(ARGV))
  redis.call('PEXPIRE', list, left_ms)
end
redis.call('UNLINK', stream)
