#!lua
-- The only write to a match: appends events, and brings its job, deadline and listing up to date.
-- Returns 1 if it appended, 2 if these very events were there, and 0 if others came first.
-- With no events, it restores what derives from the head.
--
-- Redis does not roll back a script that fails, so every check comes before the first write.
-- The first line makes a full Redis reject the script whole.
local stream, timers, other_timers = KEYS[1], KEYS[2], KEYS[3]
local leases, queue_names, old_queue, new_queue = KEYS[4], KEYS[5], KEYS[6], KEYS[7]
local INDEX = 8 -- if the listing changes: the index that gets it, then those that lose it
local head_seq, head_hash, seed, match_id, timer = tonumber(ARGV[1]), ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local old_job, new_job, queue_name, lease, lease_ms = ARGV[6], ARGV[7], ARGV[8], ARGV[9], ARGV[10]
local position, summary = ARGV[11], ARGV[12]
local FIXED = 12 -- then an event and its hash, for each event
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
redis.call('ZCARD', timers)
redis.call('ZCARD', other_timers)
if old_job ~= '' or new_job ~= '' then
  redis.call('HLEN', leases)
  redis.call('SCARD', queue_names)
  redis.call('ZCARD', old_queue)
  redis.call('ZCARD', new_queue)
end
for n = INDEX, #KEYS do
  redis.call('ZCARD', KEYS[n])
end

for n = 1, count do
  local fields = {'hash', ARGV[FIXED + 2 * n], 'event', ARGV[FIXED + 2 * n - 1]}
  if head_seq + n == 1 then
    fields[5], fields[6] = 'seed', seed
  end
  redis.call('XADD', stream, (head_seq + n) .. '-0', unpack(fields))
end

redis.call('ZREM', other_timers, match_id)
if timer == '' then
  redis.call('ZREM', timers, match_id)
else
  redis.call('ZADD', timers, timer, match_id)
end

if old_job ~= '' then
  redis.call('ZREM', old_queue, old_job)
  redis.call('HDEL', leases, old_job)
end
if new_job ~= '' then
  local time = redis.call('TIME')
  redis.call('ZADD', new_queue, 'NX', time[1] * 1000 + math.floor(time[2] / 1000) + lease_ms, new_job)
  redis.call('SADD', queue_names, queue_name)
  if lease ~= '' then
    redis.call('HSET', leases, new_job, '1 ' .. lease)
  end
end

for n = INDEX, #KEYS do
  redis.call('ZREMRANGEBYLEX', KEYS[n], '[' .. position, '(' .. position .. '\255')
end
if KEYS[INDEX] then
  redis.call('ZADD', KEYS[INDEX], 0, position .. summary)
end
return 1
