#!lua flags=allow-oom
-- Returns {waiting, leased, the longest wait} for one queue, and forgets the name of an empty one.
local queue, queue_names, queue_name, head_start_ms = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local first = tonumber(redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2])
if not first then
  redis.call('SREM', queue_names, queue_name)
  return {0, 0, 0}
end
local waiting = redis.call('ZCOUNT', queue, '-inf', now)
return {waiting, redis.call('ZCARD', queue) - waiting, math.max(now - first - (first % 1 > 0 and head_start_ms or 0), 0)}
