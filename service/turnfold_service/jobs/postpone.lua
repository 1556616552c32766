#!lua flags=allow-oom
-- Takes back a claim that no worker got: its try does not count, and the job is soon due again.
local queue, leases = KEYS[1], KEYS[2]
local job, lease, delay_ms = ARGV[1], ARGV[2], ARGV[3]
local tries, holder = string.match(redis.call('HGET', leases, job) or '', '^([%d.]+) (.+)$')
if holder == lease then
  local time = redis.call('TIME')
  redis.call('ZADD', queue, 'XX', time[1] * 1000 + math.floor(time[2] / 1000) + delay_ms, job)
  redis.call('HSET', leases, job, math.max(tries - 1, 0))
end
