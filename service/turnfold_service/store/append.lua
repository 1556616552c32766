#!lua
-- The only write to a match: appends events, settles the old job, queues the new one and notifies.
-- Returns 1 if it appended, 2 if these very events were there, and 0 if others came first.
--
-- Redis does not roll back a script that fails, so every check comes before the first write.
-- The first line makes a full Redis refuse the script whole.
local stream, leases, old_queue, new_queue = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local head_seq, head_hash, seed = tonumber(ARGV[1]), ARGV[2], ARGV[3]
local old_job, new_job, lease, lease_ms = ARGV[4], ARGV[5], ARGV[6], tonumber(ARGV[7])
local channel, notice = ARGV[8], ARGV[9]
local FIXED = 9 -- then an event and its hash, for each event
local count = (#ARGV - FIXED) / 2

local function hash_of(entry)
  return entry and entry[2][2]
end

-- A hash and not only a number, because after a failover one seq can name two events.
local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if (hash_of(head) or '') ~= head_hash then
  -- The client repeats a command whose reply was lost, so this may be our own append.
  local last = (head_seq + count) .. '-0'
  return hash_of(redis.call('XRANGE', stream, last, last)[1]) == ARGV[#ARGV] and 2 or 0
end

-- These reads fail now if a key has the wrong type.
redis.call('HLEN', leases)
redis.call('ZCARD', old_queue)
redis.call('ZCARD', new_queue)

for n = 1, count do
  local fields = {'hash', ARGV[FIXED + 2 * n], 'event', ARGV[FIXED + 2 * n - 1]}
  if head_seq + n == 1 then
    fields[5], fields[6] = 'seed', seed
  end
  redis.call('XADD', stream, (head_seq + n) .. '-0', unpack(fields))
end

if old_job ~= '' then
  redis.call('ZREM', old_queue, old_job)
  redis.call('HDEL', leases, old_job)
end
if new_job ~= '' then
  local time = redis.call('TIME')
  redis.call('ZADD', new_queue, time[1] * 1000 + math.floor(time[2] / 1000) + lease_ms, new_job)
  if lease ~= '' then
    redis.call('HSET', leases, new_job, '1 ' .. lease)
  end
end
-- A notice only saves a wait, so a user who may not publish must not fail the append.
redis.pcall('PUBLISH', channel, notice)
return 1
