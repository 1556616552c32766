#!lua flags=no-writes
-- Counts the matches that ended long enough ago to be archived, those that a server has claimed among them.
local finished, after_ms, retry_ms = KEYS[1], ARGV[1], ARGV[2]
local time = redis.call('TIME')
local due = time[1] * 1000 + math.floor(time[2] / 1000) - after_ms
local count = redis.call('ZCOUNT', finished, '-inf', due)
local later = redis.call('ZRANGE', finished, due + 0.5, due + retry_ms + 0.5, 'BYSCORE', 'WITHSCORES')
for n = 2, #later, 2 do
  count = count + (later[n] % 1 > 0 and 1 or 0)
end
return count
