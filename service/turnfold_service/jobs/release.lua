#!lua flags=allow-oom
-- Ends a lease early, if it is still the job's lease, and puts the job first in its queue.
local queue, leases = KEYS[1], KEYS[2]
local job, lease, tries_forgiven = ARGV[1], ARGV[2], ARGV[3]
local tries, holder = string.match(redis.call('HGET', leases, job) or '', '^([%d.]+) (.+)$')
if holder == lease then
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local first = tonumber(redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2]) or now
  redis.call('ZADD', queue, 'XX', math.min(first, now) - 1, job)
  redis.call('HSET', leases, job, math.max(tries - tries_forgiven, 0))
end
