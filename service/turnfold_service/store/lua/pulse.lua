#!lua
-- Notes that a server could take any move just now. A long gap since the last such note is an outage.
-- Returns Redis's time, and the start and the end of each outage that ended after ARGV[1].
local pulse, outages = KEYS[1], KEYS[2]
local known_until, least_ms, kept = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local last = redis.call('SET', pulse, string.format('%d', now), 'GET')
if last and now - last >= least_ms then
  redis.call('ZADD', outages, now, last)
  redis.call('ZREMRANGEBYRANK', outages, 0, -kept - 1)
end
return {now, redis.call('ZRANGE', outages, '(' .. known_until, '+inf', 'BYSCORE', 'WITHSCORES')}
