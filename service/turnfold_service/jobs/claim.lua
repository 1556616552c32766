#!lua
-- Leases the oldest job that is due, by pushing its score forward.
-- Returns {the wait until the queue's next job, the job, its tries, its own wait}, as far as there are such.
local queue, leases = KEYS[1], KEYS[2]
local lease, lease_ms, max_tries = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local waited_ms, head_start_ms = tonumber(ARGV[4]), tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local job, due = unpack(redis.call('ZRANGE', queue, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES'))
local tries
if job then
  local before, holder = string.match(redis.call('HGET', leases, job) or '0', '^([%d.]+) ?(.*)$')
  -- A call that has waited since before the last lease may be from a worker that is cut off. It
  -- still counts for a half, or a job that kills its worker could go on to kill every idle one.
  local may_be_dead = holder ~= '' and now - waited_ms < due - lease_ms
  tries = tonumber(before) + (may_be_dead and 0.5 or 1)
  -- Past its tries, a job comes back only if even the fallback move failed. Wait ever longer.
  local backoff = 2 ^ math.min(math.max(math.floor(tries) - max_tries - 1, 0), 9)
  redis.call('ZADD', queue, now + lease_ms * backoff, job)
  redis.call('HSET', leases, job, tries .. ' ' .. lease)
end
local next_due = redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2]
return {next_due and next_due - now, job, tries, job and math.max(now - due - (due % 1 > 0 and head_start_ms or 0), 0)}
