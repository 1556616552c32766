#!lua
-- Moves a guest on to a new generation of token. Returns 0 if they are at neither of the two.
local guests, digest, old, new = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
local current = redis.call('HGET', guests, digest) or ''
if current ~= old and current ~= new then
  return 0
end
redis.call('HSET', guests, digest, new)
return 1
