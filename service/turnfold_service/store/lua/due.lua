#!lua flags=no-writes
-- Returns one partition's count of unfinished matches, those past a deadline, those left idle, and
-- its first deadline if it has one.
local clocks, activity, now, idle_since, limit = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]
return {
  redis.call('ZCARD', clocks) + redis.call('ZCARD', activity),
  redis.call('ZRANGE', clocks, '-inf', now, 'BYSCORE', 'LIMIT', 0, limit),
  redis.call('ZRANGE', activity, '-inf', idle_since, 'BYSCORE', 'LIMIT', 0, limit),
  tonumber(redis.call('ZRANGE', clocks, 0, 0, 'WITHSCORES')[2]),
}
