"""The client's logic, written once as coroutines over a `Runtime`.

On asyncio's runtime they suspend. On the blocking one they wait in the calling thread and never
suspend, so `threads.run` takes each to its end in one step, with no event loop.
"""
