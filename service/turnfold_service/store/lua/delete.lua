#!lua flags=allow-oom
-- Deletes all that Redis holds of a match, and tells the feed. Returns 0 if it held nothing.
local stream, people, outbox, stubs = unpack(KEYS, 1, 4)
local TIMERS, INDEX = 5, 8 -- three sets of timers, then every index that may list it
local match_id, position, kinds, summary, players = unpack(ARGV)
if redis.call('UNLINK', stream) + redis.call('HDEL', stubs, match_id) == 0 then
  return 0
end
redis.call('UNLINK', people)
for n = TIMERS, INDEX - 1 do
  redis.call('ZREM', KEYS[n], match_id)
end
for n = INDEX, #KEYS do
  redis.call('ZREMRANGEBYLEX', KEYS[n], '[' .. position, '(' .. position .. '\255')
end
redis.call('XADD', outbox, '*', 'k', kinds, 's', summary, 'p', players, 'r', '1')
return 1
