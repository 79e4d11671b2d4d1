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


def freeze_workers(stack, fleet, random):
    """All but one, with calls in flight, and for so long that they wake to find their units taken."""
    gates = [agent.hold(moment="after") for agent in fleet.agents.values()]
    time.sleep(0.5)
    frozen = [stack[name] for name in random.sample(WORKERS, 3)]
    for worker in frozen:
        worker.send(signal.SIGSTOP)
    for gate in gates:
        gate.release()
    time.sleep(LEASE_SECONDS + random.uniform(2, 3))
    for worker in frozen:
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


TROUBLES = (kill_worker, stop_worker, freeze_workers, empty_redis, restart_postgres, hang_agent, lie, spoil_writes)
