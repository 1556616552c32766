import asyncio
import gc

from turnfold_service.shielding import shielded


def test_a_task_outlives_its_caller_and_its_error_reaches_only_those_who_wait(caplog):
    async def fail_when(is_due):
        await is_due.wait()
        raise LookupError

    async def outcomes(staying):
        task = asyncio.create_task(fail_when(is_due := asyncio.Event()))
        callers = [asyncio.create_task(shielded(task)) for _ in range(1 + staying)]
        asyncio.get_running_loop().call_soon(callers[0].cancel)
        await asyncio.wait(callers[:1])
        is_due.set()
        await asyncio.wait([task])
        return list(map(type, await asyncio.gather(*callers, return_exceptions=True)))

    assert asyncio.run(outcomes(staying=1)) == [asyncio.CancelledError, LookupError]
    assert asyncio.run(outcomes(staying=0)) == [asyncio.CancelledError]
    gc.collect()
    assert not caplog.text
