#!lua
-- Of several servers that start together, the first decides.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'format', ARGV[1], 'partitions', ARGV[2], 'token_key', ARGV[3])
end
