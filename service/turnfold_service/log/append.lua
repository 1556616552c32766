#!lua
-- The only write to a match: appends events, and makes the writes of the plan in append.py.
-- Returns 1 if it appended, 2 if these very events were there, 0 if others came first, and 3 if it
-- has come too late; and then the partition's count of writes, by which a server notices a store that
-- has gone back in time.
--
-- Redis does not roll back a script that fails, so every check comes before the first write.
-- The first line makes a full Redis reject the script whole.
local TYPE_BY_INITIAL = {H = 'hash', S = 'set', X = 'stream', Z = 'zset'}

local taken = 0
local function take(count)
  taken = taken + count
  return unpack(ARGV, taken - count + 1, taken)
end

local stream, stubs, mark = KEYS[1], KEYS[2], KEYS[3]
local match_id, store_id, notice, own_subscribers, latest_ms = take(5)
local head_seq, head_hash, seed, event_count = take(4)
local events, writes, last_hash = {}, {}, head_hash
for n = 1, event_count do
  local hash, event = take(2)
  events[n], last_hash = {'hash', hash, 'event', event}, hash
end
-- Each further key has one write.
for n = 4, #KEYS do
  local command, argument_count = take(2)
  writes[#writes + 1] = {command, KEYS[n], take(argument_count)}
end

local function hash_of(entry)
  return entry and entry[2][2]
end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- It compares a hash and not only a number, because after a failover one seq can name two events.
local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if (hash_of(head) or '') ~= head_hash then
  -- The client repeats a command whose reply was lost, so this may be our own append.
  local last = (head_seq + event_count) .. '-0'
  local is_ours = hash_of(redis.call('XRANGE', stream, last, last)[1]) == last_hash
  return {is_ours and 2 or 0, tonumber(redis.call('HGET', mark, 'writes')) or 0}
end

if latest_ms ~= '0' and now_ms() > tonumber(latest_ms) then
  return {3, tonumber(redis.call('HGET', mark, 'writes')) or 0}
end

-- An emptied store has no head to compare, and a new match must not be the first thing in it.
if not head and redis.call('HGET', mark, 'store') ~= store_id then
  return redis.error_reply('ERR this is not the store that the server started on')
end

-- The ID of a match that has left Redis takes only that very history again.
local stub = not head and redis.call('HGET', stubs, match_id)
if stub and not stub:find(last_hash, 1, true) then
  return {0, 0}
end

for _, write in ipairs(writes) do
  local found = redis.call('TYPE', write[2]).ok
  if found ~= 'none' and found ~= TYPE_BY_INITIAL[write[1]:sub(1, 1)] then
    return redis.error_reply('WRONGTYPE ' .. write[2] .. ' holds a ' .. found)
  end
end

local write_count = redis.call('HINCRBY', mark, 'writes', 1)
if not head then
  events[1][5], events[1][6] = 'seed', seed
end
for n, fields in ipairs(events) do
  redis.call('XADD', stream, (head_seq + n) .. '-0', unpack(fields))
end
if stub then
  redis.call('HDEL', stubs, match_id)
end
for _, write in ipairs(writes) do
  if write[1] == 'ZSCHEDULE' then
    local _, key, delay_ms, member = unpack(write)
    redis.call('ZADD', key, 'NX', now_ms() + delay_ms, member)
  else
    redis.call(unpack(write))
  end
end

-- Those who hear it read the stream, and so wait for the Redis replicas themselves.
if (redis.pcall('PUBSUB', 'SHARDNUMSUB', stream)[2] or math.huge) > tonumber(own_subscribers) then
  redis.pcall('SPUBLISH', stream, notice)
end
return {1, write_count}
