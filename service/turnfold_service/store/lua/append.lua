#!lua
-- The only write to a match: appends events, and updates its people, job, timer, listing and outbox.
-- Returns 1 if it appended, 2 if these very events were there, and 0 if others came first.
-- With no events, it restores what derives from the head.
--
-- Redis does not roll back a script that fails, so every check comes before the first write.
-- The first line makes a full Redis reject the script whole.
local stream, people, outbox, stubs, finished, timers, other_timers = unpack(KEYS, 1, 7)
local leases, queue_names, old_queue, new_queue = unpack(KEYS, 8, 11)
local INDEX = 12 -- the index that gets the listing, then any that may have had it
local head_seq, head_hash, seed, count = tonumber(ARGV[1]), ARGV[2], ARGV[3], tonumber(ARGV[4])
local match_id, timer, old_job, new_job, queue_name, lease, lease_ms = unpack(ARGV, 5, 11)
local position, listing, kinds, summary, players, is_repair = unpack(ARGV, 12, 17)
local notice, own_subscribers = ARGV[18], tonumber(ARGV[19])
local EVENTS = 19 -- then an event and its hash, for each event
local PEOPLE = EVENTS + 2 * count -- then a field and its change, for each that changes
local last_hash = ARGV[PEOPLE]

local function hash_of(entry)
  return entry and entry[2][2]
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- A hash and not only a number, because after a failover one seq can name two events.
local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if (hash_of(head) or '') ~= head_hash then
  -- The client repeats a command whose reply was lost, so this may be our own append.
  local last = (head_seq + count) .. '-0'
  return hash_of(redis.call('XRANGE', stream, last, last)[1]) == last_hash and 2 or 0
end

-- The ID of a match that has left Redis takes only that very history again.
local stub = not head and redis.call('HGET', stubs, match_id)
if stub and not stub:find(last_hash, 1, true) then
  return 0
end

-- These reads fail now if a key has the wrong type.
redis.call('XLEN', outbox)
redis.call('ZCARD', timers)
redis.call('ZCARD', other_timers)
if timer == '' then
  redis.call('ZCARD', finished)
end
if #ARGV > PEOPLE then
  redis.call('HLEN', people)
end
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
  local fields = {'hash', ARGV[EVENTS + 2 * n], 'event', ARGV[EVENTS + 2 * n - 1]}
  if head_seq + n == 1 then
    fields[5], fields[6] = 'seed', seed
  end
  redis.call('XADD', stream, (head_seq + n) .. '-0', unpack(fields))
end
if stub then
  redis.call('HDEL', stubs, match_id)
end

for n = PEOPLE + 1, #ARGV, 2 do
  if ARGV[n + 1] == '' then
    redis.call('HDEL', people, ARGV[n])
  else
    redis.call('HSET', people, ARGV[n], ARGV[n + 1]:sub(2))
  end
end

redis.call('ZREM', other_timers, match_id)
if timer == '' then
  redis.call('ZREM', timers, match_id)
  redis.call('ZADD', finished, 'NX', now_ms(), match_id)
else
  redis.call('ZADD', timers, timer, match_id)
end

if old_job ~= '' then
  redis.call('ZREM', old_queue, old_job)
  redis.call('HDEL', leases, old_job)
end
if new_job ~= '' then
  redis.call('ZADD', new_queue, 'NX', now_ms() + lease_ms, new_job)
  redis.call('SADD', queue_names, queue_name)
  if lease ~= '' then
    redis.call('HSET', leases, new_job, '1 ' .. lease)
  end
end

for n = INDEX, #KEYS do
  redis.call('ZREMRANGEBYLEX', KEYS[n], '[' .. position, '(' .. position .. '\255')
end
redis.call('ZADD', KEYS[INDEX], 0, position .. listing)
redis.call('XADD', outbox, '*', 'k', kinds, 's', summary, 'p', players, 'r', is_repair)

-- Those who hear it read the stream, and so wait for the Redis replicas themselves.
if (redis.pcall('PUBSUB', 'SHARDNUMSUB', stream)[2] or math.huge) > own_subscribers then
  redis.pcall('SPUBLISH', stream, notice)
end
return 1
