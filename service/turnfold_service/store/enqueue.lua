#!lua
-- Queues a job apart from any append. Returns 0 if it was there, leased or not.
local time = redis.call('TIME')
local added = redis.call('ZADD', KEYS[1], 'NX', time[1] * 1000 + math.floor(time[2] / 1000), ARGV[1])
if added == 1 then
  redis.pcall('PUBLISH', ARGV[2], ARGV[3])
end
return added
