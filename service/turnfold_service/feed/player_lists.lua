#!lua
-- Applies outbox entries to the lists and feeds of one partition's players. It is safe to repeat:
-- a player's `versions` hash says which entry each of their unfinished or left matches is at.
-- Returns the number of each update, from 0, whose player has been erased.
local erased, erasure_times, feed_length, feed_keep_ms = KEYS[1], KEYS[2], ARGV[1], ARGV[2]
local OPEN, FINISHED, TURN, VERSIONS, FEED = 1, 3, 4, 5, 6 -- a player's keys
local FIELDS, TIME_LENGTH, VERSION_LENGTH, DELETED = 8, 14, 20, 9

local ENTRY, ENTRY_BYTES = '>I8I4c1I2', 15 -- PLAYER_FEED_ENTRY in schema/keys.py
local time = redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)

local function shared_length(one, other)
  local least, most = 0, math.min(#one, #other)
  while least < most do
    local middle = math.ceil((least + most) / 2)
    if one:sub(1, middle) == other:sub(1, middle) then
      least = middle
    else
      most = middle - 1
    end
  end
  return least
end

-- Only the newest entry has its whole summary, so the oldest can be dropped at any time.
local function add_event(feed, kind, summary)
  local last, time_ms, number = redis.call('LINDEX', feed, -1), now_ms, 0
  if last then
    local last_ms, last_number, last_kind = struct.unpack(ENTRY, last)
    local shared = shared_length(last:sub(ENTRY_BYTES + 1), summary)
    redis.call('LSET', feed, -1, struct.pack(ENTRY, last_ms, last_number, last_kind, shared) .. last:sub(ENTRY_BYTES + shared + 1))
    if last_ms >= now_ms then
      time_ms, number = last_ms, last_number + 1
    end
  end
  if redis.call('RPUSH', feed, struct.pack(ENTRY, time_ms, number, kind, 0) .. summary) > tonumber(feed_length) then
    redis.call('LPOP', feed)
  end
end

local of_erased = {}
for at = 3, #ARGV, FIELDS do
  local digest, member, version, status, is_turn, kinds, summary, first_key = unpack(ARGV, at, at + FIELDS - 1)
  -- A repair's status comes negated. 0 is for a player who has left.
  local is_repair, status = status:sub(1, 1) == '-', math.abs(status)
  local function key(offset)
    return KEYS[first_key + offset]
  end
  if redis.call('SISMEMBER', erased, digest) == 1 then
    of_erased[#of_erased + 1] = (at - 3) / FIELDS
  else
    local known = redis.call('HGET', key(VERSIONS), member)
    local is_new
    if known then
      is_new = version > known:sub(1, VERSION_LENGTH)
    else
      -- An entry that is applied again must not hand an erased player's match to a new one with their ID.
      local erased_ms = redis.call('HGET', erasure_times, digest .. ':at')
      local is_of_another = erased_ms and tonumber(version:sub(1, TIME_LENGTH)) < tonumber(erased_ms)
      is_new = not is_of_another and (is_repair or not redis.call('ZSCORE', key(FINISHED), member))
    end
    if is_new then
      if is_repair or not known or tonumber(known:sub(-1)) ~= status then
        for list = OPEN, FINISHED do
          if list == status then
            redis.call('ZADD', key(list), 0, member)
          else
            redis.call('ZREM', key(list), member)
          end
        end
      end
      if is_turn == '1' then
        redis.call('ZADD', key(TURN), 0, member)
      else
        redis.call('ZREM', key(TURN), member)
      end
      if status == FINISHED or status == DELETED then
        redis.call('HDEL', key(VERSIONS), member)
      else
        redis.call('HSET', key(VERSIONS), member, version .. status)
      end
      for n = 1, #kinds do
        add_event(key(FEED), kinds:sub(n, n), summary)
      end
      if kinds ~= '' then
        redis.call('PEXPIRE', key(FEED), feed_keep_ms)
        redis.pcall('SPUBLISH', key(FEED), '')
      end
    end
  end
end
return of_erased
