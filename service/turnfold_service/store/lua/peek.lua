#!lua flags=no-writes
-- Finds the most urgent job that is due in one partition's queues. The first ARGV[1] queues
-- are those of matches with people. Returns {0 for people or else 1, when due, queue's index}.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local best = false
for index, queue in ipairs(KEYS) do
  local class = index <= tonumber(ARGV[1]) and 0 or 1
  if best and class > best[1] then
    break
  end
  local due = tonumber(redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')[2])
  if due and due <= now and (not best or due < best[2]) then
    best = {class, due, index - 1}
  end
end
return best or {}
