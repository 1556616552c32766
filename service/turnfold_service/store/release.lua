#!lua flags=allow-oom
-- Ends a lease early, if it is still the job's lease, and puts the job first in its queue.
local queue, leases = KEYS[1], KEYS[2]
local job, lease, tries_forgiven, channel, notice = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local tries, holder = string.match(redis.call('HGET', leases, job) or '', '^(%d+) (.+)$')
if holder == lease then
  redis.call('ZADD', queue, 'XX', 0, job)
  redis.call('HSET', leases, job, tries - tries_forgiven)
  redis.pcall('PUBLISH', channel, notice)
end
