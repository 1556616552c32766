#!lua flags=no-writes
-- Returns the age of the first entry of an outbox from a position on, or 0 if there is none.
local first = redis.call('XRANGE', KEYS[1], ARGV[1], '+', 'COUNT', 1)[1]
if not first then
  return 0
end
local time = redis.call('TIME')
return math.max(time[1] * 1000 + math.floor(time[2] / 1000) - first[1]:match('^%d+'), 0)
