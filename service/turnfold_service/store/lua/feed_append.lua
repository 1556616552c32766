#!lua
-- Copies outbox entries into a feed shard, and moves each partition's checkpoint past them. It skips
-- a partition whose checkpoint another server has moved first. Returns those that it skipped.
local feed, checkpoints, keep_ms = KEYS[1], KEYS[2], ARGV[1]
local skipped, at = {}, 2
while at <= #ARGV do
  local partition, expected, checkpoint, count = unpack(ARGV, at, at + 3)
  local first, last = at + 4, at + 3 + 2 * count -- a kind and a summary, for each event
  if (redis.call('HGET', checkpoints, partition) or '') == expected then
    for n = first, last, 2 do
      redis.call('XADD', feed, '*', 'k', ARGV[n], 's', ARGV[n + 1])
    end
    redis.call('HSET', checkpoints, partition, checkpoint)
  else
    skipped[#skipped + 1] = tonumber(partition)
  end
  at = last + 1
end
local time = redis.call('TIME')
redis.call('XTRIM', feed, 'MINID', '~', string.format('%d', time[1] * 1000 - keep_ms))
return skipped
