#!lua
-- Queues a job that follows from no event, unless it is queued or leased already.
local time = redis.call('TIME')
if redis.call('ZADD', KEYS[1], 'NX', time[1] * 1000 + math.floor(time[2] / 1000), ARGV[1]) == 1 then
  redis.pcall('PUBLISH', ARGV[2], ARGV[3])
end
