#!lua flags=allow-oom
-- Removes an archived match's stream, if that still ends in the given hash. Returns whether it did.
-- It leaves a stub and the listing. If a tombstone is given, and the match has no personal data,
-- it leaves only that.
local stream, people, stubs, finished, index = unpack(KEYS)
local match_id, head_hash, stub, tombstone, position = unpack(ARGV)
local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if not head or head[2][2] ~= head_hash then
  return 0
end
if tombstone ~= '' and redis.call('EXISTS', people) == 0 then
  redis.call('ZREMRANGEBYLEX', index, '[' .. position, '(' .. position .. '\255')
  stub = tombstone
end
redis.call('HSET', stubs, match_id, stub)
redis.call('ZREM', finished, match_id)
return redis.call('UNLINK', stream)
