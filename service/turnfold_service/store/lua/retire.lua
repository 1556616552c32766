#!lua flags=allow-oom
-- Removes an archived match's stream, if that still ends in the given hash. Returns whether it did.
-- It leaves a stub and the listing, unless the stub is optional and the match has no personal data.
local stream, people, stubs, finished, index = unpack(KEYS)
local match_id, head_hash, stub, is_optional, position = unpack(ARGV)
local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
if not head or head[2][2] ~= head_hash then
  return 0
end
if is_optional == '1' and redis.call('EXISTS', people) == 0 then
  redis.call('ZREMRANGEBYLEX', index, '[' .. position, '(' .. position .. '\255')
else
  redis.call('HSET', stubs, match_id, stub)
end
redis.call('ZREM', finished, match_id)
return redis.call('UNLINK', stream)
