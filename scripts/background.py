"""What the `dramatiq` and `periodiq` commands import."""

import dramatiq

from actors import broker as messaging
from actors.worker import declare_actors
from schedules.tick import declare_tick

dramatiq.set_broker(messaging.broker())
declare_actors()
declare_tick()
