#!lua flags=no-writes
-- Returns one match's events, people, review and stub, all as they stand at one moment.
local stream, people, review, stubs = unpack(KEYS)
return {
  redis.call('XRANGE', stream, '-', '+'),
  redis.call('HGETALL', people),
  redis.call('HGETALL', review),
  redis.call('HGET', stubs, ARGV[1]) or '',
}
