"""Codex's token counters: a request can be written as a record, as an event, as both, and the event twice."""

from typing import Any

from msgspec.structs import replace

from loop_desktop.backends.transcripts.records import count, mapping, string
from loop_desktop.conversation.messages import Request


class TokenCounter:
    def __init__(self) -> None:
        self.model = ""
        self.provider = ""
        self._service = ""
        self._has_records = False
        self._total: object = None
        self._counted_from_event: object = None

    def take_settings(self, settings: dict[str, Any]) -> None:
        self.model = string(settings.get("model")) or self.model
        if "service_tier" in settings:
            tier = settings["service_tier"]
            self._service = tier if tier in ("fast", "priority", "flex") else ""

    def from_record(self, record: dict[str, Any], time: int | None) -> Request | None:
        usage = mapping(record.get("usage"))
        is_repeat = not self._has_records and usage == self._counted_from_event
        self._has_records = True
        if is_repeat or not usage:
            return None
        return self._request(usage, time, string(record.get("response_id")))

    def from_event(self, event: dict[str, Any], time: int | None) -> Request | None:
        """The totals only tell a repeat: a fork's start from its parent's."""
        info = mapping(event.get("info"))
        usage = mapping(info.get("last_token_usage"))
        total = info.get("total_token_usage")
        if self._has_records or not usage or (total and total == self._total):
            return None
        self._total = total
        self._counted_from_event = usage
        return replace(self._request(usage, time, ""), running_total=count(mapping(total).get("total_tokens")))

    def _request(self, usage: dict[str, Any], time: int | None, reply_id: str) -> Request:
        read = count(usage.get("cached_input_tokens"))
        written = count(usage.get("cache_write_input_tokens"))
        uncached = max(0, count(usage.get("input_tokens")) - read - written)
        output = count(usage.get("output_tokens"))
        return Request(
            self.model, time, uncached, read, written, output, None, self.provider, reply_id, service=self._service
        )
