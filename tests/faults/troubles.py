"""What the fault run does to a stack and its fleet. Each trouble lasts a moment, and nothing waits for recovery."""

import signal
import time

import redis

from scripts.fleet import Fault

LEASE_SECONDS = 2
WORKERS = ("bulk-1", "bulk-2", "quick-1", "quick-2")
SPOILED_READS = (Fault.EMPTY, Fault.NULL, Fault.CUT_JSON, Fault.HTML, Fault.TOOL_FAILS, Fault.OFFLINE)
SPOILED_WRITES = (Fault.ERROR_AFTER, Fault.MIDWAY, Fault.CUT_CONNECTION, Fault.ERROR)


def kill_worker(stack, fleet, random):
    stack[random.choice(WORKERS)].kill()
    stack.start()


def stop_worker(stack, fleet, random):
    stack[random.choice(WORKERS)].restart()


def freeze_worker(stack, fleet, random):
    """For longer than a lease and a sweep, so that it wakes to find its units taken."""
    worker = stack[random.choice(WORKERS)]
    worker.send(signal.SIGSTOP)
    time.sleep(LEASE_SECONDS + random.uniform(1, 3))
    worker.send(signal.SIGCONT)


def empty_redis(stack, fleet, random):
    if random.random() < 0.5:
        redis.Redis.from_url(stack["valkey"].url).flushall()
    else:
        stack["valkey"].kill()
        stack.start()


def restart_postgres(stack, fleet, random):
    random.choice([stack["postgres"].kill, stack["postgres"].stop])()
    stack.start()


def hang_agent(stack, fleet, random):
    hang = random.choice([*fleet.agents.values(), *fleet.regions.values()]).fail(Fault.HANG)
    time.sleep(random.uniform(0.5, 3))
    hang.release()


def lie(stack, fleet, random):
    agent = random.choice(list(fleet.agents.values()))
    route = "records" if agent.role == "dns" else "details"
    failure = agent.fail(random.choice(SPOILED_READS), route=route, times=random.randint(1, 6))
    time.sleep(1)
    failure.release()


def spoil_writes(stack, fleet, random):
    for agent in fleet.agents.values():
        routes = sorted(route for route in agent.routes.values() if route.endswith(("_record", "_reservation")))
        agent.fail(random.choice(SPOILED_WRITES), route=random.choice(routes), times=1)


TROUBLES = (kill_worker, stop_worker, freeze_worker, empty_redis, restart_postgres, hang_agent, lie, spoil_writes)
