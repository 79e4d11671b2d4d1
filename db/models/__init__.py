"""The schema. Importing this package declares every table."""

from core.discovery import modules_of
from db.models.base import Base

__all__ = ["Base"]

modules_of(__name__)
