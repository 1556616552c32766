#!lua flags=allow-oom
-- Deletes a match with its timers and its listing. Given a hash, only if that is still its head.
local stream, match_id, head_hash, position = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
if head_hash ~= '' then
  local head = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
  if not head or head[2][2] ~= head_hash then
    return 0
  end
end
redis.call('ZREM', KEYS[2], match_id)
redis.call('ZREM', KEYS[3], match_id)
for n = 4, #KEYS do
  redis.call('ZREMRANGEBYLEX', KEYS[n], '[' .. position, '(' .. position .. '\255')
end
return redis.call('UNLINK', stream)
