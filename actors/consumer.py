"""How a worker takes messages from Redis.

Dramatiq's own consumer polls, which is either slow to start a task or busy while idle. It also takes all that it can
at once, so that one process would run every lane while the others had none.
"""

import threading
import time
from typing import Any

import redis
from dramatiq import MessageProxy
from dramatiq.brokers.redis import RedisBroker, _RedisConsumer
from dramatiq.common import q_name
from dramatiq.errors import ConnectionClosed

WAIT_SECONDS = 0.5
# For each message that a process is running, it lets the others go first by this much.
COURTESY_SECONDS = 0.0005


class PromptConsumer(_RedisConsumer):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._has_room = threading.Event()

    def ack(self, message: MessageProxy) -> None:
        try:
            super().ack(message)
        finally:
            self._has_room.set()

    def __next__(self) -> MessageProxy | None:
        self._has_room.clear()
        if self.outstanding_message_count >= self.prefetch:
            self._has_room.wait(WAIT_SECONDS)
            return None
        key = f"{self.broker.namespace}:{self.queue_name}"
        try:
            # Moving a list's head onto itself changes nothing, but waits until there is one.
            if self.broker.client.blmove(key, key, WAIT_SECONDS, "LEFT", "LEFT"):
                time.sleep(COURTESY_SECONDS * self.outstanding_message_count)
                self.message_cache = self.broker.do_fetch(self.queue_name, 1)
        except redis.ConnectionError as error:
            raise ConnectionClosed(error) from None
        message: MessageProxy | None = super().__next__() if self.message_cache else None
        return message


class PromptBroker(RedisBroker):
    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> _RedisConsumer:
        # Netledger delays no message. The polling of those queues is the worker's heartbeat.
        consumer = PromptConsumer if queue_name == q_name(queue_name) else _RedisConsumer
        return consumer(self, queue_name, prefetch, timeout)
