#!lua flags=allow-oom
-- Finds the most urgent member that is due in some queues: a partition's jobs, or the ready sets'
-- partitions. The first ARGV[1] queues are those of matches with people. With ARGV[2], it takes
-- the first queue that has one and removes the member, and the last key lists the ready sets that
-- are not empty.
-- Returns {0 for people or else 1, its wait, which is 0 or less, its queue's index, the member}.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local best, ready_keys = false, ARGV[2] and KEYS[#KEYS]
for index, queue in ipairs(KEYS) do
  local class = index <= tonumber(ARGV[1]) and 0 or 1
  if queue == ready_keys or (best and (ready_keys or class > best[1])) then
    break
  end
  local member, due = unpack(redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES'))
  if ready_keys and not member then
    redis.call('SREM', ready_keys, queue)
  elseif due and due - now <= 0 and (not best or due - now < best[2]) then
    best = {class, due - now, index - 1, member}
  end
end
if best and ARGV[2] then
  redis.call('ZREM', KEYS[best[3] + 1], best[4])
end
return best or {}
