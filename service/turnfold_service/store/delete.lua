#!lua flags=allow-oom
-- Deletes a finished match, if its last event is still the one that was archived.
local head = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
if head and head[2][2] == ARGV[1] then
  return redis.call('UNLINK', KEYS[1])
end
return 0
