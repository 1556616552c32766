#!lua flags=no-writes
-- Returns 1 if a seat that nobody is about to take comes before all those of the given match.
local free, holds, match_id = KEYS[1], KEYS[2], ARGV[1]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

for _, seat in ipairs(redis.call('ZRANGE', free, 0, redis.call('HLEN', holds))) do
  if seat:sub(1, #match_id) == match_id then
    return 0
  elseif tonumber(string.match(redis.call('HGET', holds, seat) or '0', '^%d+')) <= now then
    return 1
  end
end
return 0
