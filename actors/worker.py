"""What makes a process a worker: its actors, and the duties that run beside them."""

import gc
import threading

import dramatiq

from actors.broker import BULK, QUICK, broker, declare, worker_app
from actors.duties import DUTIES, repeat
from actors.engine.advance import advance_task
from actors.engine.lane import run_lane
from actors.engine.leases import keep_leases, stop_lanes, stopping
from core.discovery import modules_of


class Duties(dramatiq.Middleware):
    def before_worker_boot(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        worker_app()
        # Hold no message that another process could be running.
        worker.queue_prefetch = worker.worker_threads
        # Reads make short-lived objects by the hundred thousand, and next to no cycles.
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)

    def after_worker_boot(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        # Lanes still need their leases while they finish their last call.
        repeat(keep_leases, 0.25, until=threading.Event())
        for duty, seconds in DUTIES.items():
            repeat(duty, seconds, until=stopping)

    def before_worker_shutdown(self, broker: dramatiq.Broker, worker: dramatiq.Worker) -> None:
        # First, or this process would take the messages with which its lanes hand their units on.
        for consumer in worker.consumers.values():
            consumer.stop()
        stop_lanes()


def declare_actors() -> None:
    # Each duty and each kind of work registers itself.
    modules_of("actors")
    broker().add_middleware(Duties())
    declare(run_lane, BULK)
    declare(advance_task, QUICK)
