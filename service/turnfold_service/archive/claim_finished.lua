#!lua flags=allow-oom
-- Returns some matches that ended long enough ago, and hides them from other servers for a while.
local finished, after_ms, retry_ms, limit = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
local time = redis.call('TIME')
local due = time[1] * 1000 + math.floor(time[2] / 1000) - after_ms
local found = redis.call('ZRANGE', finished, '-inf', due, 'BYSCORE', 'LIMIT', 0, limit)
for _, match_id in ipairs(found) do
  -- The half marks it as claimed, for backlog.lua.
  redis.call('ZADD', finished, due + retry_ms + 0.5, match_id)
end
return found
